// A table's first rows, with the controls that correct how it will be read.

import { api } from "../api.js";
import { formOf } from "./sending.js";

const TEXT = /\.(csv|tsv|txt|dat|asc|prn)$/i;
const PACKED = /\.(xls[xm]?|parquet|pq)$/i;
const HEAD_BYTES = 2 ** 19;
const COLUMN_FIELDS = { well_column: "One well", depth_column: "Choose", base_column: "Automatic", name_column: "Automatic" };

export const isTable = (file) => TEXT.test(file.name) || PACKED.test(file.name);

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

export class Preview {
  options = { units: {} };
  #sheets = [];
  #turn = 0;

  constructor(project, file, form) {
    Object.assign(this, { project, file, form });
    form.addEventListener("change", ({ target }) => target.name && this.#correct(target));
    form.addEventListener("input", ({ target: { dataset, value } }) => {
      if (dataset.column) this.options.units[dataset.column] = value;
    });
  }

  /** Asks how the file would be read now. False if it turns out to hold no table. */
  async load() {
    const turn = ++this.#turn;
    const body = formOf("file", [await headOf(this.file)], this.options);
    const tables = await api("POST", `/api/v1/projects/${this.project}/imports/preview`, body).catch((problem) => problem);
    if (turn !== this.#turn) return true;
    if (tables instanceof Error) this.#refuse(tables.message);
    else if (!tables.length) return false;
    else this.#show(tables);
    return true;
  }

  #correct({ name, value }) {
    if (name === "sheet") this.options = { units: {}, sheet: value || null };
    else this.options[name] = value || (name === "well_column" ? "" : null);
    if (name === "well_column") delete this.options.well;
    this.load();
  }

  #show(tables) {
    const table = tables.find(({ refusal }) => !refusal) ?? tables[0];
    const { elements } = this.form;
    const names = table.columns.map(({ name }) => name);
    if (!this.options.sheet) this.#sheets = tables.map(({ sheet }) => sheet);
    fill(elements.sheet, "All sheets", this.#sheets, this.options.sheet);
    for (const [field, none] of Object.entries(COLUMN_FIELDS)) fill(elements[field], none, names, table[field]);
    for (const field of ["kind", "well", "depth_unit"]) {
      if (!elements[field].matches("input:focus")) elements[field].value = table[field] ?? "";
    }

    const one = tables.length === 1;
    const shown = {
      sheet: this.#sheets.length > 1,
      kind: one,
      well_column: one,
      well: !table.well_column,
      depth_column: one,
      base_column: one && ["tops", "intervals"].includes(table.kind),
      name_column: one && table.kind === "tops",
      depth_unit: true,
      zone_set: table.kind === "tops",
      decimal: TEXT.test(this.file.name),
    };
    for (const [field, visible] of Object.entries(shown)) elements[field].parentElement.hidden = !visible;
    this.#draw(table);
    const notes = one ? table.notes : [`This is the sheet ${table.sheet}. To correct a sheet, choose it alone.`];
    this.form.querySelector("ul").replaceChildren(...notes.map((note) => element("li", {}, note)));
    this.#refuse(table.refusal);
  }

  #draw(table) {
    const chosen = Object.keys(COLUMN_FIELDS).map((field) => table[field]);
    const row = (tag, content) =>
      element("tr", {}, ...table.columns.map((column) => {
        const cell = element(tag, {}, content(column));
        cell.toggleAttribute("data-chosen", chosen.includes(column.name));
        return cell;
      }));
    const unit = ({ name, unit }) => {
      if (chosen.includes(name)) return "";
      const input = element("input", { value: this.options.units[name] ?? unit, placeholder: "Unit", ariaLabel: `Unit of ${name}`, maxLength: 40 });
      input.setAttribute("list", "files-units");
      input.dataset.column = name;
      return input;
    };
    const rows = table.columns[0].cells.map((_, at) => row("td", ({ cells }) => cells[at]));
    const typingIn = this.form.querySelector("[data-column]:focus")?.dataset.column;
    this.form.querySelector("table").replaceChildren(
      element("thead", {}, row("th", ({ name }) => name)),
      element("tbody", {}, ...(table.kind === "tops" ? [] : [row("td", unit)]), ...rows),
    );
    if (typingIn) this.form.querySelector(`[data-column="${CSS.escape(typingIn)}"]`)?.focus();
  }

  #refuse(reason) {
    Object.assign(this.form.querySelector("[role=alert]"), { textContent: reason, hidden: !reason });
    if (this.form.querySelector("th")) return;
    // Not even the columns are known. Only the decimal mark can help with that.
    for (const field of this.form.querySelectorAll(".field")) field.hidden = field.control.name !== "decimal";
  }
}

function fill(select, none, names, chosen) {
  select.replaceChildren(new Option(none, ""), ...names.map((name) => new Option(name, name)));
  select.value = chosen ?? "";
}

/** Whole lines from the start of a text file are enough for a preview. */
async function headOf(file) {
  if (file.size <= HEAD_BYTES || !TEXT.test(file.name)) return file;
  const bytes = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  const end = bytes.findLastIndex((byte) => byte === 10 || byte === 13) + 1;
  return new File([bytes.subarray(0, bytes[0] === 0xff ? end + 1 : end)], file.name); // UTF-16.
}
