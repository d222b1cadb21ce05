// The export dialog. The browser downloads the link, and so shows progress and offers to cancel.

import { api, bodyOf, Problem } from "../api.js";
import { showError } from "../messages.js";

class FileExport extends HTMLElement {
  connectedCallback() {
    const form = this.querySelector("form");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.download(form).catch((problem) => showError(problem, form));
    });
  }

  async download(form) {
    const order = bodyOf(form.elements);
    // To the API an empty list means all.
    if (!order.dataset_ids.length || !order.curves.length) {
      throw new Problem({ detail: "Choose at least one dataset and one curve." });
    }
    const { url } = await api("POST", `/api/v1/projects/${this.dataset.project}/exports`, order);
    Object.assign(document.createElement("a"), { href: url, download: "" }).click();
    this.closest("dialog").close();
  }
}

customElements.define("file-export", FileExport);
