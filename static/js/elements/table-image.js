// <table-image><button>Save image</button></table-image> saves its panel's matrix as a PNG.

import { saveImage } from "../plots/plot-element.js";

const MARGIN = 12;
const SCALE = 2;

function draw(table) {
  const frame = table.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  canvas.width = SCALE * (frame.width + 2 * MARGIN);
  canvas.height = SCALE * (frame.height + 2 * MARGIN);
  const context = canvas.getContext("2d");
  context.fillStyle = getComputedStyle(table.closest(".panel")).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(SCALE, 0, 0, SCALE, SCALE * (MARGIN - frame.x), SCALE * (MARGIN - frame.y));
  for (const part of table.querySelectorAll("td, .swatch")) {
    const { x, y, width, height } = part.getBoundingClientRect();
    context.fillStyle = getComputedStyle(part).backgroundColor;
    context.fillRect(x + 0.5, y + 0.5, width - 1, height - 1);
  }
  const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) write(context, texts.currentNode);
  return canvas;
}

/** Word by word, so that lines break where the page broke them. */
function write(context, node) {
  const style = getComputedStyle(node.parentElement);
  const font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  Object.assign(context, { font, fillStyle: style.color, textAlign: "center", textBaseline: "middle" });
  for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
    const range = new Range();
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    const { x, y, width, height } = range.getBoundingClientRect();
    context.save();
    context.translate(x + width / 2, y + height / 2);
    if (style.writingMode.startsWith("vertical")) context.rotate(-Math.PI / 2);
    context.fillText(word, 0, 0);
    context.restore();
  }
}

class TableImage extends HTMLElement {
  constructor() {
    super();
    this.addEventListener("click", () => {
      const table = [...this.closest(".panel").querySelectorAll(".matrix")].find((one) => one.offsetWidth);
      table.closest(".scroll").scrollTo(0, 0); // Sticky headings lie over the cells until then.
      saveImage(draw(table), this.dataset.name);
    });
  }
}

customElements.define("table-image", TableImage);
