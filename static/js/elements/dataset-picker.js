// A list of checkboxes with a count, a filter, and All and None for those that the filter shows.

class DatasetPicker extends HTMLElement {
  connectedCallback() {
    const boxes = [...this.querySelectorAll("[type=checkbox]")];
    const count = () => {
      this.querySelector("output").value = `${boxes.filter((box) => box.checked).length} of ${boxes.length}`;
    };
    this.addEventListener("change", count);
    this.querySelector("[type=search]")?.addEventListener("input", ({ target }) => {
      const wanted = target.value.toLowerCase();
      for (const { parentElement: label } of boxes) label.hidden = !label.textContent.toLowerCase().includes(wanted);
    });
    this.querySelector("[type=search]")?.addEventListener("keydown", (event) => {
      if (event.key === "Enter") event.preventDefault(); // It would run the tool.
    });
    for (const button of this.querySelectorAll("button")) {
      button.addEventListener("click", () => {
        for (const box of boxes) if (!box.parentElement.hidden) box.checked = button.value === "all";
        boxes[0].dispatchEvent(new Event("input", { bubbles: true }));
        count();
      });
    }
    count();
  }
}

customElements.define("dataset-picker", DatasetPicker);
