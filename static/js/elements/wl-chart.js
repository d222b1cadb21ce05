import { ChartElement } from "../plots/chart.js";

customElements.define("wl-chart", ChartElement);
