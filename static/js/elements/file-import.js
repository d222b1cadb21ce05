// The import dialog. Logs go in at once, a batch after another; tables wait to be looked at.

import { acceptFiles } from "../imports/dropping.js";
import { isTable, Preview } from "../imports/preview.js";
import { batchSize, sendFiles } from "../imports/sending.js";
import { toast } from "../messages.js";
import { refresh } from "../page.js";

const STATES = {
  waiting: ["Waiting", ""],
  preview: ["Check, then import", "warn"],
  busy: ["", "accent"],
  imported: ["Imported", "good"],
  refused: ["Refused", "bad"],
  cancelled: ["Cancelled", ""],
};
const OPEN = ["waiting", "preview", "busy"];

const copyOf = (template) => template.content.firstElementChild.cloneNode(true);
const stayOnPage = (event) => event.preventDefault();

class FileImport extends HTMLElement {
  #rows = [];
  #queue = Promise.resolve();
  #summary = 0;
  #reports = new Map();
  // Of a thousand files' reports, only those that are scrolled to are fetched.
  #sight = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      this.#sight.unobserve(target);
      this.#reports.get(target)();
    }
  });

  connectedCallback() {
    const input = this.querySelector("[type=file]");
    const button = (value) => this.querySelector(`button[value=${value}]`);
    input.addEventListener("change", () => {
      this.add([...input.files]);
      input.value = "";
    });
    button("choose").addEventListener("click", () => input.click());
    button("stop").addEventListener("click", () => this.#in(...OPEN).forEach((row) => this.#cancel(row)));
    button("tables").addEventListener("click", () => this.#in("preview").forEach((row) => this.#send(row)));
    acceptFiles(this.closest(".dialog"), (files) => this.add(files));
  }

  add(files) {
    for (const file of files) {
      const item = copyOf(this.querySelector("[data-row]"));
      const row = { file, item, detail: item.querySelector("[data-detail]"), stop: new AbortController() };
      item.querySelector("strong").textContent = file.name;
      item.querySelector("button").addEventListener("click", () => this.#cancel(row));
      this.querySelector(".files-list").append(item);
      this.#rows.push(row);
      this.#enqueue(row, () => (isTable(file) ? this.#preview(row) : this.#import(row)));
    }
  }

  #in(...states) {
    return this.#rows.filter((row) => states.includes(row.state));
  }

  #enqueue(row, step) {
    this.#set(row, "waiting");
    addEventListener("beforeunload", stayOnPage);
    const turn = (this.#queue = this.#queue.then(async () => {
      // It may have been cancelled, or have gone with an earlier file's batch.
      if (row.state === "waiting") await step().catch((problem) => this.#refuse(row, problem));
      if (turn !== this.#queue) return;
      removeEventListener("beforeunload", stayOnPage);
      refresh();
      this.#summarise();
      if (!this.isConnected) toast(this.querySelector("output").value, this.#in("refused").length ? "warn" : "good");
    }));
  }

  async #preview(row) {
    row.preview = new Preview(this.dataset.project, row.file, copyOf(this.querySelector("[data-preview]")));
    const { form } = row.preview;
    const holdsTable = await row.preview.load();
    if (row.stop.signal.aborted) return;
    if (!holdsTable) return this.#import(row);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send(row);
    });
    row.detail.replaceChildren(form);
    this.#set(row, "preview");
  }

  #send(row) {
    row.detail.replaceChildren();
    this.#enqueue(row, () => this.#import(row));
  }

  /** The row, and the logs that wait right behind it. */
  #batchFrom(row) {
    const waiting = this.#rows.slice(this.#rows.indexOf(row) + 1).filter((next) => next.state === "waiting");
    const table = waiting.findIndex((next) => isTable(next.file));
    const rows = row.preview ? [row] : [row, ...(table < 0 ? waiting : waiting.slice(0, table))];
    return rows.slice(0, batchSize(rows.map((each) => each.file)));
  }

  async #import(first) {
    const rows = this.#batchFrom(first);
    const show = (label, share, { final = false } = {}) => rows.forEach((row) => this.#set(row, "busy", { label, share, final }));
    const signal = AbortSignal.any(rows.map((row) => row.stop.signal));
    show("Uploading", 0);
    let reports;
    try {
      reports = await sendFiles(this.dataset.project, rows.map((row) => row.file), first.preview?.options ?? {}, { signal, show });
    } catch (problem) {
      return rows.forEach((row) => this.#refuse(row, problem));
    }
    if (reports) return reports.forEach((report, at) => this.#report(rows[at], report));
    // If one was cancelled here, the others go again.
    for (const row of rows) this.#set(row, signal.aborted && !row.stop.signal.aborted ? "waiting" : "cancelled");
    if (first.state === "waiting") await this.#import(first);
  }

  #report(row, report) {
    if (report.status === "imported") row.item.querySelector(".hint").textContent = report.message;
    this.#set(row, report.status);
    this.#reports.set(row.item, () => fetch(`/imports/${report.id}/report`).then(async (answer) => (row.detail.innerHTML = await answer.text())));
    this.#sight.observe(row.item);
  }

  #refuse(row, problem) {
    row.detail.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", textContent: problem.message }));
    this.#set(row, "refused");
  }

  #cancel(row) {
    row.stop.abort();
    if (row.state === "busy") return; // Its sender says how it ended.
    row.detail.replaceChildren();
    this.#set(row, "cancelled");
  }

  #set(row, state, { label = STATES[state][0], share = null, final = false } = {}) {
    const [badge, bar, cancel] = [".badge", "progress", "button"].map((part) => row.item.querySelector(part));
    row.state = state;
    Object.assign(badge, { textContent: label, className: `badge ${STATES[state][1]}` });
    Object.assign(cancel, { hidden: !OPEN.includes(state), disabled: final, ariaLabel: `Cancel ${row.file.name}` });
    bar.hidden = state !== "busy";
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
    // Once for all the rows that change together.
    const turn = ++this.#summary;
    queueMicrotask(() => turn === this.#summary && this.#summarise());
  }

  #summarise() {
    const footer = this.querySelector(".files-footer");
    const [stop, tables, done] = footer.querySelectorAll("button");
    const [working, previews] = [this.#in("waiting", "busy").length, this.#in("preview").length];
    const others = ["refused", "cancelled"].filter((state) => this.#in(state).length);
    footer.hidden = false;
    footer.querySelector("output").value = [
      `${this.#in("imported").length} of ${this.#rows.length} imported`,
      ...others.map((state) => `${this.#in(state).length} ${state}`),
    ].join(", ");
    stop.hidden = !working;
    Object.assign(tables, { hidden: !previews, textContent: previews > 1 ? `Import all ${previews} tables` : "Import the table" });
    Object.assign(done, { hidden: working + previews > 0, className: "primary" });
    // The control that had the focus may just have gone.
    if (!done.hidden && this.isConnected && !document.activeElement.closest("file-import :not([hidden])")) done.focus();
  }
}

customElements.define("file-import", FileImport);
