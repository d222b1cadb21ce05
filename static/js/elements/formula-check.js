// Checks the formula in the control that `for` names as it is typed, and marks any fault.

import { api } from "../api.js";

const SHOWN_AROUND = 40;

const make = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

class FormulaCheck extends HTMLElement {
  #timer;
  #asked;

  connectedCallback() {
    this.control = document.getElementById(this.getAttribute("for"));
    this.control.addEventListener("input", this.soon);
    document.addEventListener("refreshed", this.soon);
    this.check();
  }

  disconnectedCallback() {
    this.control.removeEventListener("input", this.soon);
    document.removeEventListener("refreshed", this.soon);
  }

  soon = () => {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check(), 120);
  };

  async check() {
    const text = this.control.value;
    const url = new URL(this.getAttribute("src"), location);
    url.searchParams.set("text", text);
    if (this.dataset.inputs) url.searchParams.set("inputs", this.dataset.inputs);
    this.#asked = url;
    const failed = ({ message }) => ({ fault: { reason: message } });
    const { fault, summary } = text.trim() ? await api("GET", url).catch(failed) : {};
    if (this.#asked !== url) return;
    this.control.ariaInvalid = fault ? "true" : null;
    if (!fault) return this.replaceChildren(make("p", summary, "hint"));
    if (!fault.end) return this.replaceChildren(make("p", fault.reason, "field-error"));

    const letters = [...text]; // The server counts code points.
    const part = (from, to) => letters.slice(Math.max(from, 0), to).join("");
    const { start, end } = fault;
    const excerpt = make("code", part(start - SHOWN_AROUND, start));
    excerpt.append(make("mark", part(start, end) || " "), part(end, end + SHOWN_AROUND));
    this.replaceChildren(excerpt, make("p", `Character ${start + 1}: ${fault.reason}`, "field-error"));
  }
}

customElements.define("formula-check", FormulaCheck);
