// Feeds the workbench's plots, and keeps them all showing the same selection of nodes.

import { act } from "../actions.js";
import { api } from "../api.js";
import { unpack } from "../plots/numbers.js";
import { isAdding, select, selected } from "./selection.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const fed = new WeakMap();
/** The node of each sample that a log or a cross-plot shows, or -1. */
const nodesOf = new WeakMap();

// A refresh changes the holder's data and leaves the plot in it alone, so zoom and focus survive.
async function feed(holder) {
  const { plot, src } = holder.dataset;
  const element = holder.firstElementChild;
  if (fed.get(element) === (plot ?? src)) return;
  fed.set(element, plot ?? src);
  await customElements.whenDefined(element.localName);
  if (plot) return void (element.plot = JSON.parse(plot));
  const answer = await api("GET", src).catch((problem) => element.say(problem.message));
  if (!answer || fed.get(element) !== src) return;
  nodesOf.set(element, answer.nodes);
  element.plot = answer.plot;
  highlight(element);
}

const depthsOf = (log) => unpack(log.plot.wells[0].depths[0]);

/** The runs of selected samples, each reaching halfway to its neighbours. */
function intervals(depths, nodes) {
  const found = [];
  const halfway = (row, other) => (depths[row] + (depths[other] ?? depths[row])) / 2;
  nodes.forEach((node, row) => {
    if (!selected.has(node)) return;
    if (!selected.has(nodes[row - 1])) found.push([halfway(row, row - 1)]);
    found.at(-1)[1] = halfway(row, row + 1);
  });
  return found;
}

function highlight(element) {
  const nodes = nodesOf.get(element);
  if (!nodes) return;
  if (!selected.size) element.highlight(null);
  else if (element.plot.wells) element.highlight({ [element.plot.wells[0].id]: intervals(depthsOf(element), nodes) });
  else element.highlight([...nodes.keys()].filter((point) => selected.has(nodes[point])));
}

function showSelection() {
  for (const map of all("node-map:defined")) map.redraw();
  all("wl-log, wl-chart").forEach(highlight);
  const hits = document.getElementById("map").plot?.hits ?? [];
  const samples = [...selected].reduce((sum, node) => sum + hits[node], 0);
  const nodes = `${selected.size.toLocaleString("en")} node${selected.size === 1 ? "" : "s"}`;
  document.getElementById("selection").textContent = `${nodes}, ${samples.toLocaleString("en")} samples`;
  for (const part of all("[data-selecting]")) part.hidden = (part.dataset.selecting === "yes") !== selected.size > 0;
  for (const input of all("input[name=nodes]")) input.value = JSON.stringify([...selected]);
}

async function show() {
  showSelection();
  await Promise.all(all(".workbench-plot").map(feed));
}

document.addEventListener("refreshed", show);
document.addEventListener("nodesselected", showSelection);

document.addEventListener("click", (event) => {
  const nodes = event.target.closest("[data-nodes]")?.dataset.nodes;
  if (nodes) select(JSON.parse(nodes), isAdding(event));
});

document.addEventListener("prune", ({ target, detail: count }) => {
  act(() => api("POST", target.dataset.edits, { action: "cut", count }), target);
});

document.addEventListener("brush", ({ target, detail: box }) => {
  const nodes = nodesOf.get(target) ?? [];
  if (!box) return select([]);
  const within = (values, [low, high]) => (at) => values[at] >= low && values[at] <= high;
  const points = target.plot.series?.[0];
  const tests = points
    ? [within(points.x, box.x), within(points.y, box.y)]
    : [within(depthsOf(target), [box.top, box.base])];
  target.clearBrush?.();
  select(nodes.filter((node, at) => node >= 0 && tests.every((test) => test(at))));
});

show();
