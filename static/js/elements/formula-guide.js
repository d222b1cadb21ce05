// The legend of x1, x2, ... for the formula in the control that `for` names, and the templates.

import { patchDraft } from "../actions.js";
import { api } from "../api.js";

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

class FormulaGuide extends HTMLElement {
  async connectedCallback() {
    try {
      this.show(await api("GET", this.getAttribute("src")));
    } catch ({ message }) {
      this.replaceChildren(make("p", { className: "hint" }, message));
    }
  }

  show({ target, symbols, templates }) {
    const legend = symbols.map(({ name, label, unit }) =>
      make("li", {}, make("code", {}, name), ` ${label} `, make("span", { className: "muted" }, unit)),
    );
    const options = templates.map(({ title, formula, needs }) =>
      make("option", { disabled: !formula }, formula ? title : `${title}: ${needs}`),
    );
    const select = make("select", { ariaLabel: "Template" }, make("option", {}, "Start from a template…"), ...options);
    const use = make("button", { type: "button", className: "small", disabled: true }, "Use template");
    select.addEventListener("change", () => (use.disabled = !select.selectedIndex));
    use.addEventListener("click", () => this.use(templates[select.selectedIndex - 1]));
    this.replaceChildren(
      make("ul", { className: "formula-legend plain", ariaLabel: "Legend" }, make("li", {}, make("strong", {}, `${target} from`)), ...legend),
      make("div", { className: "row" }, select, use),
    );
    const check = this.parentElement.querySelector("formula-check");
    check.dataset.inputs = symbols.length;
    check.check?.();
  }

  use({ formula, starts, log_target: logTarget }) {
    const coefficients = Object.fromEntries(Object.entries(starts).map(([name, start]) => [name, { start }]));
    patchDraft([
      { op: "add", path: "/algorithm/formula", value: formula },
      { op: "add", path: "/algorithm/coefficients", value: coefficients },
      ...(logTarget ? [{ op: "add", path: "/targets/0/transform", value: "log10" }] : []),
    ], this);
  }
}

customElements.define("formula-guide", FormulaGuide);
