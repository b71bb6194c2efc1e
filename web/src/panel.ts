// One panel: its title, its key, and its marks over axes that are drawn again only when they change.
import { axisX, axisY, gridX, gridY, plot } from "@observablehq/plot";
import { element } from "./dom";
import { Layer } from "./layer";
import { cssColor, raiseExponents } from "./marks";
import type { Axis, Frame, Pair, Panel } from "./protocol";

const CLOUD = 100;
const FAINT = { running: 0.2, always: 0.3 };
const MARGINS = { marginLeft: 54, marginRight: 14, marginTop: 8, marginBottom: 40 };
const NO_MARGINS = { marginLeft: 8, marginRight: 8, marginTop: 8, marginBottom: 8 };

/** The width that a panel gets, and the least and the most height for the region inside its axes. */
export interface Room {
  width: number;
  shortest: number;
  tallest: number;
}

export class PanelView {
  private title = element("div", { className: "live-title" });
  private key = element("div", { className: "live-key" });
  private layers = element("div", { className: "live-layers", role: "img" });
  /** Covers the region inside the axes. */
  readonly surface = element("div", { className: "live-surface" });
  readonly element = element("div", { className: "live-panel" }, this.title, this.key, this.layers);
  private frame?: Frame;
  private layout = "";
  private box = { width: 0, height: 0, ...MARGINS };
  private marks = new Layer();
  private cloud = new Layer();

  draw(panel: Panel, room: Room, previous?: Panel): void {
    const layout = JSON.stringify([panel.frame, room]);
    if (layout !== this.layout) this.drawAxes(panel.frame, room);
    this.layout = layout;

    const comparable = JSON.stringify(previous?.frame) === JSON.stringify(panel.frame);
    const faint = panel.frame.previous === "always" ? FAINT.always : FAINT.running;
    const traces = (comparable && previous ? previous.shapes : []).flatMap((shape) =>
      shape.kind === "line" && shape.trace ? { ...shape, opacity: faint * shape.opacity } : [],
    );
    // A cloud of points on top is slow to draw, and in a stream it seldom changes.
    const cut = panel.shapes.findLastIndex((shape) => shape.kind !== "dots") + 1;
    const dots = panel.shapes.slice(cut).flatMap((shape) => (shape.kind === "dots" ? shape.at : []));
    const below = dots.length >= CLOUD ? cut : panel.shapes.length;
    this.marks.draw([...traces, ...panel.shapes.slice(0, below)], this.box);
    this.cloud.draw(panel.shapes.slice(below), this.box);

    this.title.textContent = panel.title;
    this.key.replaceChildren(
      ...panel.key.map(({ text, color, symbol }) => {
        const entry = element("span", { className: symbol }, text);
        entry.style.setProperty("--mark", cssColor(color));
        return entry;
      }),
    );
    this.layers.ariaLabel = describe(panel);
  }

  /** Where a point of the data lies on the surface, as shares of its width and height from the top left. */
  locate([x, y]: Pair): Pair {
    return this.frame ? [shareOf(x, this.frame.x), 1 - shareOf(y, this.frame.y)] : [0, 0];
  }

  pointAt({ clientX, clientY }: PointerEvent): Pair {
    const { left, bottom, width, height } = this.surface.getBoundingClientRect();
    if (!this.frame) return [0, 0];
    return [
      valueAt((clientX - left) / width, this.frame.x),
      valueAt((bottom - clientY) / height, this.frame.y),
    ];
  }

  private drawAxes(frame: Frame, { width: room, shortest, tallest }: Room): void {
    const margins = frame.axes ? MARGINS : NO_MARGINS;
    const across = room - margins.marginLeft - margins.marginRight;
    const height = Math.min(Math.max(across * frame.aspect, frame.equal ? 0 : shortest), tallest);
    const width = frame.equal ? height / frame.aspect : across;
    this.frame = frame;
    this.box = {
      ...margins,
      width: room - across + width,
      height: height + margins.marginTop + margins.marginBottom,
    };

    const [x, y] = [axisOptions(frame.x, width / 70), axisOptions(frame.y, height / 45)];
    const marks = [
      gridX({ ticks: x.ticks }),
      gridY({ ticks: y.ticks }),
      axisX({ ...x, tickPadding: 9 }),
      axisY(y),
    ];
    const scale = ({ low, high, log }: Axis) =>
      ({ domain: [low, high], type: log ? "log" : "linear" }) as const;
    const axes = plot({
      ...this.box,
      x: { ...scale(frame.x), axis: null },
      y: { ...scale(frame.y), axis: null },
      marks: frame.axes ? marks : [],
    });
    raiseExponents(axes);
    axes.ariaHidden = "true";
    this.layers.replaceChildren(axes, this.marks.element, this.cloud.element, this.surface);
    this.layers.style.width = `${this.box.width}px`;
    this.surface.style.inset = [
      margins.marginTop,
      margins.marginRight,
      margins.marginBottom,
      margins.marginLeft,
    ]
      .map((margin) => `${margin}px`)
      .join(" ");
  }
}

function axisOptions(axis: Axis, count: number) {
  const names = new Map(axis.ticks);
  const plain = (value: number) =>
    (Math.abs(value) >= 1e5 ? value.toExponential() : `${value}`).replaceAll("-", "−");
  return {
    ticks: axis.ticks ? [...names.keys()] : Math.max(3, count),
    // On a logarithmic axis, a tick format leaves some ticks without a label.
    ...(axis.ticks ? { text: (value: number) => names.get(value) ?? plain(value) } : { tickFormat: plain }),
    tickSize: 0,
    tickPadding: 6,
    label: axis.label || null,
    labelAnchor: "center" as const,
    labelArrow: false,
  };
}

function shareOf(value: number, { low, high, log }: Axis): number {
  return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

function valueAt(share: number, { low, high, log }: Axis): number {
  return log ? low * (high / low) ** share : low + share * (high - low);
}

/** The text alternative, which follows the picture as it changes. */
function describe({ frame: { x, y, axes }, title, key, shapes }: Panel): string {
  const kind = axes && x.label && y.label ? `Plot of ${y.label} against ${x.label}` : "Diagram";
  const texts = [...key, ...shapes.filter((shape) => shape.kind === "text")].map(({ text }) => text);
  return [kind, title, texts.join(", ")].filter(Boolean).join(". ");
}
