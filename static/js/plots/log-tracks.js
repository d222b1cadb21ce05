// Draws the inside of one track. `box` is its {x, width}, and `rows` the pixel rows of its well.

import { sampleAt } from "./log-rows.js";
import { clamp } from "./numbers.js";
import { ink, rampChannels } from "./theme.js";

const CROSSOVER = "#f0d030";
const MOST_DOTS = 5000;
// From the back. Within a layer, a track's first curve is in front.
const LAYERS = ["band", "dashed", "blocks", "line", "points"];

/** The x of a value. What is off the scale stays on the track's edge. */
function scaleOf({ left, right, log }, { x, width }) {
  const along = log ? (value) => Math.log(Math.max(value, 1e-300)) : (value) => value;
  const [start, span] = [along(left), along(right) - along(left)];
  return (value) => x + 1 + clamp((along(value) - start) / span, 0, 1) * (width - 2);
}

function gridValues({ left, right, log }) {
  if (!log) return [1, 2, 3, 4].map((fifth) => [left + ((right - left) * fifth) / 5, false]);
  const [low, high] = [Math.min(left, right), Math.max(left, right)];
  const lines = [];
  for (let decade = 10 ** Math.floor(Math.log10(low)); decade < high; decade *= 10) {
    for (const factor of high / low > 2e4 ? [1] : [1, 2, 3, 4, 5, 6, 7, 8, 9]) {
      lines.push([decade * factor, factor > 1]);
    }
  }
  return lines.filter(([value]) => value > low && value < high);
}

function curves(context, track, box, rows, theme) {
  const [first] = track.traces;
  const xOf = scaleOf(first, box);
  context.fillStyle = theme.line;
  for (const [value, minor] of gridValues(first)) {
    context.globalAlpha = minor ? 0.25 : 0.6;
    context.fillRect(Math.round(xOf(value)), rows.y, 1, rows.count * rows.height);
  }
  if (track.crossover) {
    const sides = track.crossover.map((position) => track.traces[position]);
    const [from, to] = sides.map((trace) => rows.envelope(trace).mean.map(scaleOf(trace, box)));
    context.fillStyle = CROSSOVER;
    context.globalAlpha = theme.dark ? 0.35 : 0.55;
    fillBetween(context, rows, from, to);
  }
  const layer = (trace) => LAYERS.indexOf(trace.style);
  for (const trace of track.traces.toReversed().sort((a, b) => layer(a) - layer(b))) {
    context.fillStyle = context.strokeStyle = ink(trace.colour, theme);
    context.globalAlpha = trace.style === "band" ? 0.24 : 1;
    const crowded = trace.style === "blocks" || rows.thickness > 1.5 * trace.index.step;
    const draw = { band, points }[trace.style] ?? (crowded ? extremes : line);
    draw(context, trace, scaleOf(trace, box), rows);
  }
}

function fillBetween(context, rows, from, to) {
  for (let row = 0; row < rows.count; row++) {
    if (from[row] < to[row]) rows.fill(context, row, from[row], to[row]);
  }
}

function band(context, trace, xOf, rows) {
  const sides = [rows.envelope(trace).low.map(xOf), rows.envelope(trace, trace.upper).high.map(xOf)];
  fillBetween(context, rows, ...(trace.left < trace.right ? sides : sides.reverse()));
}

/** A bar per row from its least to its greatest value, stretched to meet the row above. */
function extremes(context, trace, xOf, rows) {
  const { low, high } = rows.envelope(trace);
  for (let row = 0; row < rows.count; row++) {
    if (Number.isNaN(low[row])) continue;
    const from = xOf(high[row - 1] < low[row] ? high[row - 1] : low[row]);
    const to = xOf(low[row - 1] > high[row] ? low[row - 1] : high[row]);
    rows.fill(context, row, Math.min(from, to) - 0.5, Math.max(from, to) + 0.5);
  }
}

function line(context, { index, values, style }, xOf, rows) {
  const edges = rows.edges(index);
  const joined = (i) =>
    index.values[i] - index.values[i - 1] <= index.reach && !Number.isNaN(values[i] + values[i - 1]);
  context.beginPath();
  for (let i = Math.max(edges[0] - 1, 0); i <= Math.min(edges.at(-1), values.length - 1); i++) {
    if (Number.isNaN(values[i])) continue;
    const [x, y] = [xOf(values[i]), rows.yOf(index.values[i])];
    if (joined(i)) context.lineTo(x, y);
    else if (joined(i + 1)) context.moveTo(x, y);
    else context.fillRect(x - 1, y - 1, 2, 2);
  }
  Object.assign(context, { lineJoin: "bevel", lineWidth: 1.2 });
  context.setLineDash(style === "dashed" ? [4, 3] : []);
  context.stroke();
}

function points(context, trace, xOf, rows) {
  const edges = rows.edges(trace.index);
  const count = trace.values
    .subarray(edges[0], edges.at(-1))
    .reduce((sum, value) => sum + !Number.isNaN(value), 0);
  if (count > MOST_DOTS) return extremes(context, trace, xOf, rows);
  const radius = rows.thickness > trace.index.step / 2 ? 1.5 : 2.3;
  for (let i = edges[0]; i < edges.at(-1); i++) {
    if (Number.isNaN(trace.values[i])) continue;
    context.beginPath();
    context.arc(xOf(trace.values[i]), rows.yOf(trace.index.values[i]), radius, 0, 2 * Math.PI);
    context.fill();
  }
}

function classes(context, track, { x, width }, rows) {
  const colours = new Map(track.classes.map(({ code, colour }) => [code, colour]));
  rows.commonest(track.traces[0]).forEach((code, row) => {
    if (!colours.has(code)) return;
    context.fillStyle = colours.get(code);
    rows.fill(context, row, x, x + width);
  });
}

function shares(context, track, { x, width }, rows) {
  let from = new Float64Array(rows.count).fill(x);
  for (const trace of track.traces) {
    const to = rows.envelope(trace).mean.map((share, row) => from[row] + (share || 0) * width);
    context.fillStyle = trace.colour;
    fillBetween(context, rows, from, to);
    from = to;
  }
}

function image(context, { traces }, { x, width }, rows) {
  const [first] = traces;
  const colours = Array.from({ length: 256 }, (_, level) => [...rampChannels(level / 255), 255]);
  const pixels = new ImageData(traces.length, rows.count);
  for (let row = 0; row < rows.count; row++) {
    const sample = sampleAt(first, rows.middle(row), rows.thickness);
    traces.forEach(({ values }, bin) => {
      const share = clamp((values[sample] - first.left) / (first.right - first.left), 0, 1);
      if (share >= 0) pixels.data.set(colours[Math.round(share * 255)], 4 * (row * traces.length + bin));
    });
  }
  const bitmap = new OffscreenCanvas(traces.length, rows.count);
  bitmap.getContext("2d").putImageData(pixels, 0, 0);
  context.drawImage(bitmap, x, rows.y, width, rows.count * rows.height);
}

export function paintTrack(context, track, box, rows, theme) {
  context.save();
  ({ curves, classes, shares, image })[track.kind](context, track, box, rows, theme);
  context.restore();
}
