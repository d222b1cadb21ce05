// A dialog's form whose work takes a while: it shows progress, and closing the dialog cancels.

import { showError } from "./messages.js";

/** Subclasses define `work(form, signal, show)`, where `show(text, share)` moves the bar. */
export class LongForm extends HTMLElement {
  #stop = new AbortController();

  connectedCallback() {
    const form = this.querySelector("form");
    const [progress, submit] = [form.querySelector(".files-progress"), form.querySelector(".primary")];
    const [bar, label] = progress.children;
    const show = (text, share) => {
      label.textContent = text;
      if (share) bar.value = share;
      else bar.removeAttribute("value");
    };
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      form.querySelector("[data-close]").focus();
      [progress.hidden, submit.disabled] = [false, true];
      await this.work(form, this.#stop.signal, show).catch((problem) => this.isConnected && showError(problem, form));
      [progress.hidden, submit.disabled] = [true, false];
    });
  }

  disconnectedCallback() {
    this.#stop.abort();
  }
}
