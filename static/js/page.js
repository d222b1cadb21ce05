// A page is a function of its URL and the server's state: after a change it is fetched again and
// morphed into place, which keeps focus, scrolling and drawn plots.

import { toast } from "./messages.js";

const dialog = document.getElementById("dialog");
const FOCUSABLE = "a[href], button:enabled, input:enabled, select:enabled, textarea:enabled, summary";
const revealed = new WeakSet();
let newest = 0;

Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, element) =>
  !(name === "open" && element.matches("details"));
Idiomorph.defaults.callbacks.beforeNodeMorphed = (old, fresh) => {
  if (!(old instanceof Element) || old.shadowRoot) return true; // Plots follow their attributes.
  if (old.matches("form[data-typed]")) return false;
  if (!("keep" in old.dataset || old.localName.includes("-"))) return true;
  // These fill themselves, so they are kept whole or replaced whole.
  if (identityOf(old) !== identityOf(fresh)) queueMicrotask(() => replace(old, fresh));
  return false;
};

function identityOf(element) {
  return element.dataset.keep ?? element.getAttribute("src") ?? element.dataset.source;
}

function replace(old, fresh) {
  const copy = document.importNode(fresh, true);
  old.replaceWith(copy);
  htmx.process(copy);
}

async function fetchHtml(url) {
  const response = await fetch(url, { headers: { Accept: "text/html" }, cache: "no-store" });
  const html = new DOMParser().parseFromString(await response.text(), "text/html");
  return { response, html };
}

function morph(element, fresh) {
  const focused = document.activeElement;
  const heirs = heirsOf(focused);
  Idiomorph.morph(element, fresh, { ignoreActiveValue: focused.matches(":read-write") });
  htmx.process(element);
  reveal();
  // Waits for the kept elements to be replaced.
  queueMicrotask(() => {
    const lost = document.activeElement === document.body || document.activeElement.disabled;
    if (lost) heirs.find((heir) => !heir.disabled && heir.checkVisibility())?.focus({ preventScroll: true });
  });
}

/** Where the focus goes if this control is removed or disabled: onward, or else back. */
function heirsOf(control) {
  const region = control.closest("dialog, main");
  if (!region) return [];
  const all = [...region.querySelectorAll(FOCUSABLE)];
  const at = all.indexOf(control);
  return at < 0 ? [region] : [...all.slice(at), ...all.slice(0, at).reverse(), region];
}

/** Scrolls each new list marked data-reveal to its chosen item. */
function reveal() {
  for (const list of document.querySelectorAll("[data-reveal]")) {
    if (revealed.has(list)) continue;
    revealed.add(list);
    const item = list.querySelector("[aria-pressed='true'], :checked")?.getBoundingClientRect();
    const box = list.getBoundingClientRect();
    if (item?.bottom > box.bottom) list.scrollTop += item.top - box.top - box.height / 2;
  }
}

/** Brings the page, and a live dialog, up to date. */
export async function refresh() {
  const turn = ++newest;
  const live = dialog.open && dialog.querySelector(".dialog[data-live]");
  const urls = live ? [location.href, dialog.dataset.url] : [location.href];
  const [page, part] = await Promise.all(urls.map(fetchHtml)).catch(() => []);
  if (turn !== newest || !page) return;
  if (!page.response.ok || page.response.redirected) return location.reload();
  document.title = page.html.title;
  morph(document.getElementById("page"), page.html.getElementById("page"));
  if (part?.response.ok) morph(live, part.html.querySelector(".dialog"));
  else if (part) dialog.close();
  document.dispatchEvent(new Event("refreshed"));
}

/** Shows the page that these values select, from its first row. */
export function setQuery(values) {
  remember({ offset: null, ...values });
  return refresh();
}

/** Puts values in the URL, where a reload finds them. */
export function remember(values) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    url.searchParams.delete(name);
    for (const item of [value].flat()) {
      if (item !== "" && item !== null) url.searchParams.append(name, item);
    }
  }
  history.replaceState(null, "", url);
}

function complain(errorPage) {
  toast(errorPage.querySelector("main p")?.textContent ?? "The server could not answer. Try again.", "bad");
}

export async function openDialog(url) {
  const wasOpen = dialog.open;
  const { response, html } = await fetchHtml(url);
  if (wasOpen && !dialog.open) return; // Closed while its next tab was on the way.
  if (!response.ok) return complain(html);
  const { id } = document.activeElement;
  dialog.dataset.url = url;
  dialog.replaceChildren(document.importNode(html.querySelector(".dialog"), true));
  htmx.process(dialog);
  if (dialog.open) return (document.getElementById(id) ?? dialog).focus();
  dialog.showModal();
  dialog.querySelector("input[autofocus]")?.select();
}

/** Loads static/js/elements/NAME.js the first time an element <NAME> is on the page. */
function defineElements() {
  for (const element of document.querySelectorAll(":not(:defined)")) {
    import(`./elements/${element.localName}.js`);
  }
}

defineElements();
reveal();
new MutationObserver(defineElements).observe(document.body, { childList: true, subtree: true });
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());
document.addEventListener("changed", refresh);
// A part that could not be loaded says why. One that polls just tries again.
document.addEventListener("htmx:responseError", ({ target, detail }) => {
  if (target.matches("[hx-trigger*='every']")) return;
  complain(new DOMParser().parseFromString(detail.xhr.responseText, "text/html"));
});
// Another tab, or the Back button, may have left this page behind.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("pageshow", (event) => {
  if (event.persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") refresh();
});
