// <node-map>: a map's nodes as coloured cells, which a click, a drag or the keyboard selects.

import { clamp, format } from "../plots/numbers.js";
import { CanvasPlot } from "../workbench/canvas-plot.js";
import * as painting from "../workbench/map-painting.js";
import { isAdding, select, selected } from "../workbench/selection.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const KEYS = "Arrow keys move, Space selects a node, Enter its whole cluster, and Escape none.";

class NodeMap extends CanvasPlot {
  #grid = null;
  #cursor = 0;
  #anchor = null;

  constructor() {
    super();
    const { canvas } = this;
    Object.assign(canvas, { tabIndex: 0, role: "application", ariaDescription: KEYS });
    canvas.style.cursor = "cell";
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(this.#nodeAt(event));
    canvas.onpointerup = (event) => this.#release(event);
    canvas.onpointerleave = () => this.plot && this.tell();
    canvas.ondblclick = (event) => select(this.#clusterOf(this.#nodeAt(event)), isAdding(event));
    canvas.onkeydown = (event) => this.#key(event);
    canvas.onfocus = canvas.onblur = () => this.redraw();
  }

  paint(context, width, height) {
    const { plot: map, theme } = this;
    const legend = painting.layOutLegend(context, map, width - 4, theme);
    const below = Math.min(legend.lines * 1.45 * theme.size + 4, height / 2);
    const size = Math.min((width - 4) / map.columns, (height - below - 4) / map.rows);
    const grid = (this.#grid = { left: (width - size * map.columns) / 2, top: 2, size });
    painting.paintCells(context, map, grid, theme);
    if (map.glyphs) painting.paintGlyphs(context, map, grid);
    const line = clamp(size / 22, 0.75, 2);
    const outline = (thickness, groupOf) => painting.paintBorders(context, map, grid, theme, thickness, groupOf);
    // Fading would falsify a colour scale, so there the selection's outline stands alone instead.
    if (map.ordered && !(selected.size && map.values)) outline(line, (node) => map.labels[node]);
    if (selected.size && !map.values) painting.fadeCells(context, map, grid, theme, (node) => selected.has(node));
    outline(1.5 * line, (node) => selected.has(node));
    if (this.#anchor !== null || this.canvas.matches(":focus-visible")) {
      const box = new Set(this.#box());
      outline(2 * line, (node) => box.has(node));
    }
    const area = { left: 2, top: grid.top + size * map.rows + 4, width: width - 4 };
    painting.paintLegend(context, map, legend.entries, area, theme);
  }

  #nodeAt({ offsetX, offsetY }) {
    if (!this.#grid) return 0;
    const { left, top, size } = this.#grid;
    return this.#nearest(Math.floor((offsetY - top) / size), Math.floor((offsetX - left) / size));
  }

  #nearest(row, column) {
    const { rows, columns, count } = this.plot;
    return Math.min(clamp(row, 0, rows - 1) * columns + clamp(column, 0, columns - 1), count - 1);
  }

  #placeOf(node) {
    return [Math.floor(node / this.plot.columns), node % this.plot.columns];
  }

  #clusterOf(node) {
    const { labels } = this.plot;
    return [...labels.keys()].filter((other) => labels[other] === labels[node]);
  }

  /** The nodes in the rectangle from where a drag began to the cursor. */
  #box() {
    const [from, to] = [this.#anchor ?? this.#cursor, this.#cursor].map((node) => this.#placeOf(node));
    const between = (place, axis) => (place - from[axis]) * (place - to[axis]) <= 0;
    return [...this.plot.labels.keys()].filter((node) => this.#placeOf(node).every(between));
  }

  #press(event) {
    if (event.button || !this.#grid) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#anchor = this.#cursor = this.#nodeAt(event);
  }

  #move(node) {
    if (!this.#grid) return;
    const dragged = this.#anchor !== null && node !== this.#cursor;
    this.#cursor = node;
    this.tell(this.#reading(node));
    if (dragged) this.redraw();
  }

  #release(event) {
    if (this.#anchor === null) return;
    const box = this.#box();
    this.#anchor = null;
    select(box, isAdding(event));
  }

  #key(event) {
    if (event.key in MOVES) {
      const [row, column] = this.#placeOf(this.#cursor);
      this.#move(this.#nearest(row + MOVES[event.key][0], column + MOVES[event.key][1]));
      this.$(".spoken").textContent = this.#reading(this.#cursor);
      this.redraw();
    } else if (event.key === " ") select([this.#cursor], true);
    else if (event.key === "Enter") select(this.#clusterOf(this.#cursor), true);
    else if (event.key === "Escape") select([]);
    else return;
    event.preventDefault();
  }

  #reading(node) {
    const { values, scale, shares, classes, hits } = this.plot;
    const parts = values
      ? [`${format(values[node])} ${scale.unit}`.trim()]
      : shares[node]
          .toSorted((a, b) => b[1] - a[1])
          .map(([at, part]) => classes[at].name + (part < 1 ? ` ${Math.round(100 * part)}%` : ""));
    const [row, column] = this.#placeOf(node);
    return [...parts, `${hits[node].toLocaleString("en")} samples`, `row ${row + 1}, column ${column + 1}`].join(" · ");
  }
}

customElements.define("node-map", NodeMap);
