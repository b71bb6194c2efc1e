// Native inputs for a figure's controls.
import { button, element } from "./dom";
import { parseNumber } from "./link";
import type { Control, Pair, Range, Value, Values } from "./protocol";

type Show<Shown> = (value: Shown) => void;

export class Controls {
  readonly element = element("div", { className: "live-controls" });
  values: Values = {};
  private displays = new Map<string, Show<Value>[]>();
  /** Where the next row goes. */
  private holder: HTMLElement = this.element;

  constructor(private onChange: () => void) {}

  build(figure: string, controls: Control[], values: Values): void {
    this.element.replaceChildren();
    this.displays.clear();
    this.values = { ...values };
    const groups = new Map<string | null, HTMLElement>([[null, this.element]]);
    for (const control of controls) {
      this.holder = groups.get(control.group) ?? this.addGroup(control.group ?? "");
      groups.set(control.group, this.holder);
      const displays = this.rows(`${figure}.${control.name}`, control);
      this.holder.lastElementChild?.classList.add(control.kind);
      this.displays.set(control.name, displays as Show<Value>[]);
      this.show(control.name);
    }
    this.element.classList.toggle("grouped", groups.size > 1);
  }

  set(name: string, value: Value): void {
    this.values[name] = value;
    this.show(name);
    this.onChange();
  }

  setAll(values: Values): void {
    this.values = { ...values };
    for (const name of this.displays.keys()) this.show(name);
    this.onChange();
  }

  private addGroup(title: string): HTMLElement {
    const group = element("fieldset", { className: "live-group" }, element("legend", {}, title));
    return this.element.appendChild(group);
  }

  private show(name: string): void {
    for (const display of this.displays.get(name) ?? []) display(this.values[name] as Value);
  }

  private row(id: string, label: string, input: HTMLElement, ...extras: HTMLElement[]): void {
    input.id = id;
    const row = element("div", { className: "live-control" }, element("label", { htmlFor: id }, label));
    row.append(input, ...extras);
    this.holder.append(row);
  }

  private rows(id: string, control: Control): Show<never>[] {
    const { name, label } = control;
    const set = (value: Value) => this.set(name, value);
    switch (control.kind) {
      case "slider":
        return [this.slider(id, name, label, control, set)];
      case "point":
        return control.axes.map((range, axis) => {
          const move = (part: number) => set((this.values[name] as Pair).with(axis, part) as Pair);
          const show = this.slider(`${id}.${axis}`, name, `${label}, ${control.names[axis]}`, range, move);
          return (point: Pair) => show(point[axis] as number);
        });
      case "choice": {
        const select = element("select", { name }, ...control.options.map((text) => new Option(text, text)));
        select.onchange = () => set(select.value);
        this.row(id, label, select);
        return [(value: string) => Object.assign(select, { value })];
      }
      case "switch": {
        const box = element("input", { type: "checkbox", name });
        box.onchange = () => set(box.checked);
        this.row(id, label, box);
        return [(checked: boolean) => Object.assign(box, { checked })];
      }
      case "seed": {
        const [box, show] = numberBox(control, set);
        Object.assign(box, { name, type: "number", min: control.low, max: control.high });
        const next = () => set(((this.values[name] as number) + 1) % (control.high + 1));
        this.row(id, label, box, button(`Next ${control.label}`, next));
        return [show];
      }
    }
  }

  private slider(id: string, name: string, label: string, range: Range, set: Show<number>): Show<number> {
    // A logarithmic slider's positions count its stops.
    const { stops } = range;
    const [min, max, step] = stops ? [0, stops.length - 1, 1] : [range.low, range.high, range.step];
    const input = element("input", { type: "range", name, min: `${min}`, max: `${max}`, step: `${step}` });
    input.oninput = () => set(stops?.[input.valueAsNumber] ?? input.valueAsNumber);
    const [box, showNumber] = numberBox(range, set);
    box.ariaLabel = `${label}, as a number`;
    this.row(id, label, input, box);
    return (value) => {
      input.valueAsNumber = stops ? stops.findIndex((stop) => stop >= value) : value;
      input.ariaValueText = `${value}`;
      showNumber(value);
    };
  }
}

/** A box to type an exact value in. It keeps what it cannot use, and says what it takes. */
function numberBox(range: Range, set: Show<number>): [HTMLInputElement, Show<number>] {
  const box = element("input", { type: "text", className: "live-number", spellcheck: false });
  box.oninput = () => box.setCustomValidity("");
  box.onchange = () => {
    const value = parseNumber(box.value, range);
    if (value !== undefined) return set(value);
    box.setCustomValidity(`Enter a ${range.whole ? "whole " : ""}number from ${range.low} to ${range.high}.`);
    box.reportValidity();
  };
  const show = (value: number) => {
    box.value = value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential() : `${value}`;
    box.setCustomValidity("");
  };
  return [box, show];
}
