// Dragging datasets into steps and inputs into order, and the ticks and buttons that do the same.

import { act, callExperiment, patchDraft } from "./actions.js";
import { bodyOf } from "./api.js";
import { toast } from "./messages.js";

const boxes = () => [...document.querySelectorAll(".tree li input")];
const allWells = () => document.getElementById("all-wells");
let dragged = null;
let lastTicked = null;

function ticked() {
  if (allWells().checked) return { search: document.getElementById("search").value };
  return bodyOf(boxes());
}

function place(step, selection) {
  for (const box of [...boxes(), allWells()]) if (box) box.checked = false;
  act(() => callExperiment("POST", "draft/entries", { step, ...selection }));
}

/** A ticked node carries every ticked node with it. */
function carriedBy(node) {
  if (node.querySelector("input:checked")) return ticked();
  const { well, dataset } = node.dataset;
  return well ? { well_ids: [well] } : { dataset_ids: [dataset], leave: node.closest(".step")?.dataset.step };
}

function landingOf(event) {
  return dragged && event.target.closest("input" in dragged.dataset ? "[data-input]" : ".step");
}

function mark(landing) {
  for (const old of document.querySelectorAll(".landing")) if (old !== landing) old.classList.remove("landing");
  landing?.classList.add("landing");
}

document.addEventListener("dragstart", (event) => {
  dragged = event.target.closest?.("[draggable]");
  if (dragged) event.dataTransfer.setData("text/plain", dragged.textContent.trim());
});

for (const type of ["dragenter", "dragover"]) {
  document.addEventListener(type, (event) => {
    const landing = landingOf(event);
    mark(landing);
    if (landing) event.preventDefault();
  });
}

document.addEventListener("drop", (event) => {
  const landing = landingOf(event);
  if (!landing) return;
  event.preventDefault();
  if (landing.dataset.step) {
    if (!landing.contains(dragged)) place(landing.dataset.step, carriedBy(dragged));
  } else if (landing !== dragged) {
    patchDraft([{ op: "move", from: `/inputs/${dragged.dataset.input}`, path: `/inputs/${landing.dataset.input}` }]);
  }
});

document.addEventListener("dragend", () => {
  dragged = null;
  mark(null);
});

document.addEventListener("click", ({ target, shiftKey }) => {
  const step = target.closest("[data-place]")?.dataset.place;
  if (step && boxes().some((box) => box.checked)) place(step, ticked());
  else if (step) toast("Tick wells or datasets in the tree first.", "warn");
  else if (target === allWells()) {
    for (const box of boxes()) box.checked = target.checked && box.name === "well_ids[]";
  } else if (target.matches(".tree li input")) {
    allWells().checked = false;
    const peers = boxes().filter((box) => box.name === target.name);
    if (shiftKey && peers.includes(lastTicked)) {
      const ends = [peers.indexOf(lastTicked), peers.indexOf(target)];
      for (const box of peers.slice(Math.min(...ends), Math.max(...ends) + 1)) box.checked = target.checked;
    }
    lastTicked = target;
  }
});

// "All" meant the wells of the search before.
for (const [type, control] of [["input", "#search"], ["click", ".tree .tabs button"]]) {
  document.addEventListener(type, ({ target }) => {
    if (target.matches(control) && allWells()) allWells().checked = false;
  });
}

function narrowOffers() {
  const wanted = document.getElementById("find-offers")?.value.trim().toLowerCase() ?? "";
  for (const offer of document.querySelectorAll(".offer")) offer.hidden = !offer.textContent.toLowerCase().includes(wanted);
}

for (const type of ["input", "refreshed"]) document.addEventListener(type, narrowOffers);
