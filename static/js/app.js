// Gives meaning to the data attributes of the templates. docs/architecture.md lists them.

import { act, callAsking, callExperiment, patchDraft, settled } from "./actions.js";
import { bodyOf, valueOf } from "./api.js";
import { confirmed, showError, toast } from "./messages.js";
import { openDialog, setQuery } from "./page.js";

const CONTROLS = "input, select, textarea";

function bodyFor(element) {
  const fixed = element.dataset.body && JSON.parse(element.dataset.body);
  if (element.matches("form[enctype='multipart/form-data']")) return new FormData(element);
  if (element.matches("form")) return { ...fixed, ...bodyOf(element.elements) };
  return element.matches(CONTROLS) ? { ...fixed, ...bodyOf([element]) } : fixed;
}

async function send(element) {
  const { api: call, confirm: question, then, owns, done } = element.dataset;
  const next = owns === location.pathname ? document.querySelector(".rail [aria-current]").href : then;
  if (element.ariaBusy) return; // A double click must not start two runs.
  if (question && !(await confirmed(question, element.dataset.action ?? "Delete"))) return;
  const [method, url] = call.split(" ");
  const body = bodyFor(element);
  if (!element.matches(CONTROLS)) element.ariaBusy = "true";
  await act(async () => {
    const answer = await (url.startsWith("/") ? callAsking : callExperiment)(method, url, body);
    if (answer === undefined) return;
    if (next) {
      location.assign(next.replace(/{(\w+)}/g, (_, key) => encodeURIComponent(answer[key])));
      return new Promise(() => {}); // The page is leaving; refreshing it might find it gone.
    }
    if (done) toast(done);
    delete element.dataset.typed;
    if (element.matches("form") && element.contains(document.activeElement)) document.activeElement.blur();
    if (element.matches("form") || owns) element.closest(".dialog:not([data-live])")?.closest("dialog").close();
  }, element);
  element.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-api], [data-query]")) return;
  event.preventDefault();
  if (form.dataset.api) send(form);
});

document.addEventListener("click", (event) => {
  const target = event.target.closest("button, a");
  if (!target) return;
  if (!target.popoverTargetElement) target.closest("[popover]")?.hidePopover();
  const { api, patch, dialog, open, query } = target.dataset;
  if (api) send(target);
  else if (patch) patchDraft(JSON.parse(patch), target);
  else if (dialog) settled().then(() => openDialog(dialog));
  else if (open) document.getElementById(open).showModal();
  else if (query) setQuery(JSON.parse(query));
  if ("close" in target.dataset) settled().then(() => target.closest("dialog")?.close());
  else if (document.body.ariaBusy && target.matches(".tabs > a") && !event.ctrlKey && !event.metaKey) {
    // Leaving a field by clicking a tab must not lose the edit.
    event.preventDefault();
    settled().then(() => location.assign(target.href));
  }
});

document.addEventListener("change", ({ target: control }) => {
  if (!control.matches(CONTROLS)) return;
  if (control.matches("[data-edit], [data-api]") && !control.validity.valid) {
    showError(new Error(control.validationMessage), control);
  } else if (control.matches("[data-edit], [data-patch]")) patchDraft(editOf(control), control);
  else if (control.dataset.api) send(control);
  else if (control.type !== "search") query(control);
});

function editOf(control) {
  const { patch = "[]", edit: path, op = "add" } = control.dataset;
  if (!path) return JSON.parse(patch);
  const value = valueOf(control);
  const removes = value === null && "remove" in control.dataset;
  return [...JSON.parse(patch), removes ? { op: "remove", path } : { op, path, value }];
}

function query(control) {
  const holder = control.closest("form[data-query], :is(input, select)[data-query]");
  if (holder) setQuery(bodyOf(holder.elements ?? [holder]));
}

let typing;
document.addEventListener("input", ({ target: control }) => {
  // A refresh leaves a half-filled form alone.
  if (control.form?.dataset.api) control.form.dataset.typed = "";
  if (control.type !== "search") return;
  clearTimeout(typing);
  typing = setTimeout(query, 150, control);
});

document.addEventListener("keydown", (event) => {
  const save = document.getElementById("save");
  if (save && event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    document.activeElement.blur();
    save.click();
  }
});

// A long list that many selects share is sent once, and copied into one when it is about to open.
for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => {
    const group = target.matches?.("select") && target.querySelector("[data-choices]:empty");
    if (group) group.append(...document.getElementById(group.dataset.choices).cloneNode(true).children);
  });
}
