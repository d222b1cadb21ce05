// A page is a function of its URL and the server's state: after a change it is fetched again and
// morphed into place, which keeps focus, scrolling and drawn plots.

import { toast } from "./messages.js";

const dialog = document.getElementById("dialog");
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
  Idiomorph.morph(element, fresh, { ignoreActiveValue: focused.matches(":read-write") });
  htmx.process(element);
  // A removed control would otherwise drop keyboard users at the top of the page.
  if (!focused.isConnected && document.activeElement === document.body) {
    (dialog.open ? dialog : document.querySelector("main")).focus({ preventScroll: true });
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

/** Puts values in the URL, where a reload finds them, and shows the page they select. */
export function setQuery(values) {
  const url = new URL(location);
  url.searchParams.delete("offset");
  for (const [name, value] of Object.entries(values)) {
    url.searchParams.delete(name);
    for (const item of [value].flat()) {
      if (item !== "" && item !== null) url.searchParams.append(name, item);
    }
  }
  history.replaceState(null, "", url);
  return refresh();
}

export async function openDialog(url) {
  const { response, html } = await fetchHtml(url);
  if (!response.ok) return toast(html.querySelector("main p")?.textContent ?? "That failed.", "bad");
  dialog.dataset.url = url;
  dialog.replaceChildren(document.importNode(html.querySelector(".dialog"), true));
  htmx.process(dialog);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input[autofocus]")?.select();
}

/** Loads static/js/elements/NAME.js the first time an element <NAME> is on the page. */
function defineElements() {
  for (const element of document.querySelectorAll(":not(:defined)")) {
    import(`./elements/${element.localName}.js`);
  }
}

defineElements();
new MutationObserver(defineElements).observe(document.body, { childList: true, subtree: true });
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());
document.addEventListener("changed", refresh);
// Another tab, or the Back button, may have left this page behind.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("pageshow", (event) => {
  if (event.persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") refresh();
});
