// Shows what the tool form's settings would do to one well, whenever they change.

import { api, bodyOf } from "../api.js";
import "./wl-chart.js";
import "./wl-log.js";

const figure = (value) => value?.toFixed(2) ?? "–";

class ToolPreview extends HTMLElement {
  #timer;
  #turn = 0;

  connectedCallback() {
    this.form = document.getElementById("tool");
    this.well = this.querySelector("select");
    // The key well would show no change, so another is better to begin with.
    const { dataset_ids: chosen, key_dataset_id: key } = bodyOf(this.form.elements);
    this.well.value = chosen.find((id) => id !== key) ?? this.well.value;
    this.form.addEventListener("input", ({ target }) => {
      if (target.name === "tool.run_curve") this.shifts = {};
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.update(), 250);
    });
    this.well.addEventListener("change", () => this.update());
    this.update();
  }

  /** The shifts typed for core runs, by dataset and run. They are sent with the form. */
  get shifts() {
    return JSON.parse(this.form.elements["tool.shifts"].value);
  }

  set shifts(shifts) {
    this.form.elements["tool.shifts"].value = JSON.stringify(shifts);
  }

  async update() {
    const turn = ++this.#turn;
    const body = { ...bodyOf(this.form.elements), dataset_id: this.well.value };
    if (body.tool.name === "") body.tool.name = "New curve";
    this.ariaBusy = "true";
    const wanting = [...this.form.elements].some((control) => control.validity.valueMissing && control.name !== "tool.name");
    const preview = wanting
      ? { notes: ["Fill in the settings to see the result."] }
      : await api("POST", this.getAttribute("src"), body).catch(({ message }) => ({ problem: message }));
    if (turn !== this.#turn) return;
    this.show(preview);
    this.ariaBusy = null;
  }

  show({ log, charts = [], runs = [], notes = [], problem }) {
    this.querySelector("[role=status]").textContent = notes.join(" ");
    Object.assign(this.querySelector(".notice"), { hidden: !problem, textContent: problem });
    this.querySelector(".columns").hidden = !charts.length;
    charts.forEach((chart, at) => (this.querySelectorAll("wl-chart")[at].plot = chart));
    Object.assign(this.querySelector("wl-log"), { hidden: !log, plot: log });
    this.showRuns(runs);
  }

  /** Rows are reused, so that the shift being typed keeps the focus. */
  showRuns(runs) {
    const table = this.querySelector("table");
    const [body] = table.tBodies;
    table.hidden = !runs.length;
    while (body.rows.length > runs.length) body.deleteRow(-1);
    runs.forEach((run, at) => {
      const { cells } = body.rows[at] ?? this.addRow(body);
      const texts = [run.name, figure(run.top), figure(run.base), run.plugs, figure(run.suggested), null, figure(run.before), figure(run.after)];
      texts.forEach((text, column) => text === null || (cells[column].textContent = text));
      const input = cells[5].firstChild;
      Object.assign(input, { name: run.name, ariaLabel: `Shift of run ${run.name}`, placeholder: figure(run.suggested ?? 0) });
      if (input !== document.activeElement) input.value = this.shifts[this.well.value]?.[run.name] ?? "";
    });
  }

  addRow(body) {
    const row = body.insertRow();
    for (let column = 0; column < 8; column += 1) row.insertCell().className = column ? "number" : "";
    const input = Object.assign(document.createElement("input"), { type: "number", step: "any" });
    input.addEventListener("input", () => {
      const own = { ...this.shifts[this.well.value], [input.name]: input.value ? input.valueAsNumber : undefined };
      this.shifts = { ...this.shifts, [this.well.value]: own };
      this.form.dispatchEvent(new Event("input"));
    });
    row.cells[5].append(input);
    return row;
  }
}

customElements.define("tool-preview", ToolPreview);
