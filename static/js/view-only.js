// For a project's viewers. The server refuses their changes anyway; this spares them the attempt.

const EDITING_DIALOGS = ["/import", "/edit", "/apply", "/name", "/slots/"];
const CHANGING = [
  "[data-edit]",
  "[data-patch]",
  "[data-place]",
  "[data-api]:not(form, [data-api$='/session'])",
  "form[data-api] button:not([type='button'])",
  "[data-open='upload-model']",
  ...EDITING_DIALOGS.map((path) => `[data-dialog*='${path}']`),
].join();

function lock() {
  for (const control of document.querySelectorAll(`:is(${CHANGING}):enabled`)) control.disabled = true;
  for (const element of document.querySelectorAll("[draggable='true']")) element.removeAttribute("draggable");
}

lock();
new MutationObserver(lock).observe(document.body, {
  subtree: true,
  childList: true,
  attributeFilter: ["disabled", "draggable"],
});
