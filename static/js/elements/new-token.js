// Makes an API token and shows its secret, which the server cannot show again.

import { act } from "../actions.js";
import { api, bodyOf } from "../api.js";

customElements.define(
  "new-token",
  class extends HTMLElement {
    connectedCallback() {
      const form = this.querySelector("form");
      const secret = this.querySelector("input[readonly]");
      form.onsubmit = async (event) => {
        event.preventDefault();
        const token = await act(() => api("POST", "/api/v1/tokens", bodyOf(form.elements)), form);
        if (!token) return;
        form.reset();
        secret.value = token.secret;
        secret.closest("label").hidden = false;
        secret.select();
      };
    }
  },
);
