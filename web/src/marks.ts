// Shapes as marks of Observable Plot.
import { arrow, dot, line, type Markish, text } from "@observablehq/plot";
import { element } from "./dom";
import type { Pair, Shape } from "./protocol";

const SVG = "http://www.w3.org/2000/svg";
const GAP: Pair = [Number.NaN, Number.NaN];
const SYMBOLS = { circle: "circle", ring: "circle", square: "square", cross: "times" } as const;

export function cssColor(color: string): string {
  return color.startsWith("#") ? color : `var(--live-${color})`;
}

export function markOf(shape: Shape): Markish {
  if (shape.kind === "image") return imageMark(shape);
  const color = cssColor(shape.color);
  const { opacity } = shape;
  switch (shape.kind) {
    case "line":
      return line(joined(shape.pieces), {
        stroke: color,
        strokeWidth: shape.width,
        strokeDasharray: shape.dashed ? "4 5" : undefined,
        curve: "linear",
        opacity,
      });
    case "area":
      return line(joined(shape.pieces), { fill: color, stroke: "none", curve: "linear-closed", opacity });
    case "dots": {
      const outlined = shape.shape === "ring" || shape.shape === "cross";
      const paint = outlined ? { stroke: color, fill: cssColor("paper") } : { fill: color };
      return dot(shape.at, { r: shape.size, symbol: SYMBOLS[shape.shape], ...paint, opacity });
    }
    case "arrow": {
      const [[x1, y1], [x2, y2]] = shape.at;
      return arrow([0], {
        x1,
        y1,
        x2,
        y2,
        stroke: color,
        strokeWidth: shape.width,
        headLength: 12 / shape.width,
        opacity,
      });
    }
    case "text":
      return text([shape.at], {
        text: () => shape.text,
        textAnchor: shape.anchor,
        fontSize: shape.size,
        // Small text needs more contrast than a line does.
        fill: `color-mix(in srgb, ${color} 75%, ${cssColor("ink")})`,
        stroke: cssColor("paper"),
        strokeWidth: 4,
        opacity,
      });
  }
}

/** Most fonts have only some of Unicode's raised characters, and the rest then come in another size. */
export function raiseExponents(svg: Element): void {
  for (const label of svg.querySelectorAll("text")) {
    const [base = "", raised] = label.textContent.split(/([⁰¹²³⁴-⁹⁻⁽⁾]+)$/);
    if (!raised) continue;
    const exponent = document.createElementNS(SVG, "tspan");
    exponent.textContent = raised.normalize("NFKC");
    exponent.setAttribute("dy", "-0.45em");
    exponent.setAttribute("font-size", "78%");
    label.replaceChildren(base, exponent);
  }
}

function joined(pieces: Pair[][]): Pair[] {
  return pieces.flatMap((piece) => [...piece, GAP]);
}

function imageMark({ pixels, smooth, box }: Extract<Shape, { kind: "image" }>): Markish {
  const letters = atob(pixels.rgba);
  const bytes = new Uint8ClampedArray(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  const canvas = element("canvas", { width: bytes.length / 4 / pixels.rows, height: pixels.rows });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context?.putImageData(new ImageData(bytes, canvas.width), 0, 0);
  canvas.style.cssText = `width: 100%; height: 100%; image-rendering: ${smooth ? "auto" : "pixelated"}`;
  return (_, { x, y }) => {
    const holder = document.createElementNS(SVG, "foreignObject");
    const [[left, bottom], [right, top]] = box;
    const place = {
      x: x?.(left),
      y: y?.(top),
      width: x?.(right) - x?.(left),
      height: y?.(bottom) - y?.(top),
    };
    for (const [name, value] of Object.entries(place)) holder.setAttribute(name, `${value}`);
    holder.append(canvas);
    return holder;
  };
}
