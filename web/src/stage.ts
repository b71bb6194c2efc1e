// Lays a scene's panels out in a figure, and lets the reader drag points on them.
import { element } from "./dom";
import { PanelView, type Room } from "./panel";
import type { Control, Pair, Range, Scene } from "./protocol";

const ROW = 12;
const NARROWEST_PANEL = 210;
const NARROWEST_ROW = 620;
const STRIP_ROW = 720;
const SHORTEST = 170;
const SHORTEST_ARRANGED = 100;
const TALLEST = 340;
const TALLEST_STACKED = 180;
const TALLEST_STACKED_MAP = 230;
const TALLEST_STRIP = 204;

export class Stage {
  private views: PanelView[] = [];
  private handles = new Map<string, HTMLElement>();
  private width = 0;
  private redraw = () => {};
  private placeHandles = () => {};

  constructor(private root: HTMLElement) {
    this.width = root.clientWidth;
    new ResizeObserver(() => {
      if (root.clientWidth === this.width || !root.clientWidth) return;
      this.width = root.clientWidth;
      // Drawing changes the height, which an observer may not do in the frame that it reports on.
      requestAnimationFrame(() => this.redraw());
    }).observe(root);
  }

  /** Draws a scene, over the faint lines of a previous run in the panels that want them. */
  draw(scene: Scene, previous?: Scene, running = false): void {
    this.redraw = () => this.draw(scene, previous, running);
    if (this.views.length !== scene.length) {
      this.views = scene.map(() => new PanelView());
      this.root.replaceChildren(...this.views.map((view) => view.element));
    }
    const rooms = scene[0]?.frame.span ? this.arrange(scene) : this.fill(scene);
    scene.forEach((panel, index) => {
      const shown = panel.frame.previous === "always" || (panel.frame.previous === "running" && running);
      this.views[index]?.draw(panel, rooms[index] as Room, shown ? previous?.[index] : undefined);
    });
    this.placeHandles();
  }

  /** Equal columns, as many as fit. */
  private fill(scene: Scene): Room[] {
    const wanted = scene.length === 4 ? 2 : Math.min(scene.length, 3);
    const columns = Math.max(1, Math.min(wanted, Math.floor(this.width / NARROWEST_PANEL)));
    this.setGrid(`repeat(${columns}, minmax(0, 1fr))`, [], false);
    // Stacked panels are kept low, so that they and their sliders share a phone's screen.
    const stacked = columns === 1 && scene.length > 1;
    return scene.map(({ frame }) => ({
      width: Math.floor(this.width / columns),
      shortest: SHORTEST,
      tallest: !stacked ? TALLEST : frame.axes && frame.equal ? TALLEST_STACKED_MAP : TALLEST_STACKED,
    }));
  }

  /** Each panel at its span or, where they would be too narrow, all in one strip that scrolls sideways. */
  private arrange(scene: Scene): Room[] {
    const spans = scene.map(({ frame }) => frame.span ?? ROW);
    if (this.width >= NARROWEST_ROW) {
      this.setGrid(`repeat(${ROW}, minmax(0, 1fr))`, spans, false);
      return spans.map((span) => ({
        width: Math.floor((this.width * span) / ROW),
        shortest: SHORTEST_ARRANGED,
        tallest: TALLEST,
      }));
    }
    const widths = spans.map((span) => Math.min(this.width, Math.floor((STRIP_ROW * span) / ROW)));
    this.setGrid(widths.map((width) => `${width}px`).join(" "), [], true);
    return widths.map((width) => ({ width, shortest: SHORTEST, tallest: TALLEST_STRIP }));
  }

  private setGrid(columns: string, spans: number[], strip: boolean): void {
    this.root.style.gridTemplateColumns = columns;
    this.root.classList.toggle("strip", strip);
    if (strip) this.root.tabIndex = 0;
    else this.root.removeAttribute("tabindex");
    this.views.forEach(({ element }, index) => {
      element.style.gridColumn = spans[index] ? `span ${spans[index]}` : "";
    });
  }

  /** Shows a handle for each point among the controls. */
  showPoints(
    controls: Control[],
    values: Record<string, unknown>,
    move: (name: string, to: Pair) => void,
  ): void {
    const points = controls.filter((control) => control.kind === "point");
    for (const [name, handle] of this.handles) {
      if (!points.some((point) => point.name === name)) handle.remove();
    }
    this.placeHandles = () => {
      for (const { name, panel, axes } of points) {
        const view = this.views[panel];
        if (!view) continue;
        const handle = this.handles.get(name) ?? element("div", { className: "live-handle" });
        this.handles.set(name, handle);
        if (handle.parentNode !== view.surface) view.surface.append(handle);
        const [across, down] = view.locate(values[name] as Pair);
        Object.assign(handle.style, { left: `${100 * across}%`, top: `${100 * down}%` });
        handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
        handle.onpointermove = (event) => {
          if (!handle.hasPointerCapture(event.pointerId)) return;
          const [x, y] = view.pointAt(event);
          move(name, [snap(x, axes[0]), snap(y, axes[1])]);
        };
      }
    };
    this.placeHandles();
  }
}

function snap(value: number, { low, high, step }: Range): number {
  return Math.min(high, Math.max(low, Number((Math.round(value / step) * step).toPrecision(12))));
}
