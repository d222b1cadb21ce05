// <run-evidence data-api-root="/api/v1/runs/ID/results/STEP" data-scope="target=DTC">: ties a result's
// charts and confusion matrix to its log, so that what is picked in them is highlighted there.

import { api } from "../api.js";
import { toast } from "../messages.js";
import { remember } from "../page.js";
import "./wl-chart.js";
import "./wl-log.js";

class RunEvidence extends HTMLElement {
  #found = null;
  #turn = 0;

  constructor() {
    super();
    this.addEventListener("brush", ({ target, detail }) => this.#brushed(target, detail));
    this.addEventListener("change", ({ target }) => {
      if (target !== this.#wells) return;
      remember({ log: target.value });
      this.#showLog();
    });
    this.addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      if (button?.dataset.view) this.#view(button);
      else if (button?.dataset.bounds) this.#pick(button);
      else if (button?.matches(".clear")) this.#select(null);
    });
  }

  connectedCallback() {
    remember(JSON.parse(this.dataset.shown));
  }

  get #wells() {
    return this.querySelector("select.wells");
  }

  #view(chosen) {
    for (const button of this.querySelectorAll("button[data-view]")) button.ariaPressed = button === chosen;
    for (const part of this.querySelectorAll("[data-in-view]")) {
      part.hidden = part.dataset.inView !== chosen.dataset.view;
    }
  }

  #brushed(chart, box) {
    if (!chart.dataset.axes) return;
    const ranges = chart.dataset.axes.split(" ").map((name, at) => [name, box?.[at ? "y" : "x"] ?? []]);
    const bounds = ranges.flatMap(([name, [low, high]]) => [[`${name}_min`, low], [`${name}_max`, high]]);
    this.#select(box && Object.fromEntries(bounds), chart);
  }

  #pick(button) {
    this.#select(button.ariaPressed === "true" ? null : JSON.parse(button.dataset.bounds), button);
  }

  async #select(bounds, source) {
    for (const button of this.querySelectorAll("[data-bounds]")) {
      button.ariaPressed = Boolean(bounds) && button === source;
    }
    for (const chart of this.querySelectorAll("wl-chart")) if (chart !== source) chart.clearBrush();
    const turn = ++this.#turn;
    const url = `${this.dataset.apiRoot}/samples?${this.dataset.scope}&${new URLSearchParams(bounds ?? {})}`;
    const found = bounds && (await api("GET", url).catch((problem) => void toast(problem.message, "bad")));
    if (turn !== this.#turn) return;
    this.#found = found ? new Map(found.map((dataset) => [dataset.dataset_id, dataset])) : null;
    this.#tell();
    if (found?.length && !this.#found.has(this.#wells.value)) {
      this.#wells.value = found.reduce((a, b) => (b.rows > a.rows ? b : a)).dataset_id;
    }
    this.#showLog();
  }

  #tell() {
    const found = this.#found;
    for (const option of this.#wells.options) {
      const rows = found?.get(option.value)?.rows ?? 0;
      option.label = found ? `${option.text} (${rows.toLocaleString("en")} picked)` : option.text;
    }
    const rows = [...(found?.values() ?? [])].reduce((sum, dataset) => sum + dataset.rows, 0);
    const counted = (amount, noun) => `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
    this.querySelector("output").value = found ? `${counted(rows, "sample")} in ${counted(found.size, "dataset")}` : "";
    this.querySelector(".clear").hidden = !found;
  }

  #showLog() {
    const [log, id] = [this.querySelector("wl-log"), this.#wells.value];
    const query = new URLSearchParams(this.dataset.scope);
    query.set("dataset_id", id);
    log.setAttribute("src", `${this.dataset.apiRoot}/log-plot?${query}`);
    log.highlight(this.#found && { [id]: this.#found.get(id)?.intervals ?? [] });
  }
}

customElements.define("run-evidence", RunEvidence);
