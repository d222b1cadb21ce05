// Keeps the page that holds it up to date: <self-refreshing seconds="2">.

import { refresh } from "../page.js";

customElements.define(
  "self-refreshing",
  class extends HTMLElement {
    #timer;

    connectedCallback() {
      this.hidden = true;
      this.#timer = setInterval(() => document.hidden || refresh(), 1000 * this.getAttribute("seconds"));
    }

    disconnectedCallback() {
      clearInterval(this.#timer);
    }
  },
);
