import { LogElement } from "../plots/log.js";

customElements.define("wl-log", LogElement);
