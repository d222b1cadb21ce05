// <print-button><button>Print</button></print-button>

customElements.define(
  "print-button",
  class extends HTMLElement {
    constructor() {
      super();
      this.addEventListener("click", () => print());
    }
  },
);
