// What the page says back: errors beside their cause, passing notes, and questions.

let toastTimer;

export function toast(text, tone = "good") {
  const box = document.getElementById("toast");
  box.className = `notice ${tone}`;
  box.textContent = text;
  box.togglePopover(false); // Showing it anew puts it above any open dialog.
  box.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), tone === "good" ? 3000 : 12000);
}

export function clearErrors() {
  for (const error of document.querySelectorAll(".field-error[data-shown]")) error.remove();
  for (const control of document.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

/** Shows a Problem at the control it names, else at `source`, else as a toast. */
export function showError(problem, source) {
  clearErrors();
  const named = problem.field && source?.elements?.namedItem(problem.field);
  const control = named instanceof Element && named.type !== "hidden" ? named : source;
  const place = control?.closest("[data-errors]");
  if (!control?.isConnected || !(place || control.matches("form, input, select, textarea"))) {
    return toast(problem.message, "bad");
  }
  const error = Object.assign(document.createElement("p"), {
    className: "field-error",
    role: "alert",
    textContent: problem.message,
  });
  error.dataset.shown = "";
  if (control.matches("input, select, textarea")) control.ariaInvalid = "true";
  if (place || control.matches("form")) (place ?? control).append(error);
  else control.after(error);
}

export function confirmed(question, action) {
  const dialog = document.getElementById("confirmation");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("[value=yes]").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
