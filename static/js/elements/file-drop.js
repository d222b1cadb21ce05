// Files dropped on this element's parent go to the import dialog.

import { acceptFiles } from "../imports/dropping.js";
import { openDialog } from "../page.js";

class FileDrop extends HTMLElement {
  connectedCallback() {
    this.listening = new AbortController();
    acceptFiles(this.parentElement, (files) => this.take(files), this.listening.signal);
  }

  disconnectedCallback() {
    this.listening.abort();
  }

  async take(files) {
    await Promise.all([openDialog(`/projects/${this.dataset.project}/import`), import("./file-import.js")]);
    document.querySelector("file-import")?.add(files);
  }
}

customElements.define("file-drop", FileDrop);
