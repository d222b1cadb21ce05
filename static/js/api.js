// The JSON API, which is how pages change anything.

export class Problem extends Error {
  constructor({ detail, field, status }) {
    super(detail);
    this.field = field;
    this.status = status;
  }
}

/** Answers with the parsed body, or throws a Problem. `body` is JSON-able or a FormData. */
export async function api(method, url, body) {
  const json = body !== undefined && !(body instanceof FormData);
  const response = await fetch(url, {
    method,
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Problem({ detail: "The server does not answer. Is Wirelearn still running?" });
  });
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw new Problem({ detail: response.statusText, ...answer, status: response.status });
}

/** A control's value as JSON has it. */
export function valueOf(control) {
  if ("json" in control.dataset && control.value !== "") return JSON.parse(control.value);
  if (control.type === "checkbox" && !control.name.endsWith("[]")) return control.checked;
  if ("numbers" in control.dataset) return control.value.split(/[\s,;]+/).filter(Boolean).map(Number);
  if (control.multiple) return [...control.selectedOptions].map((option) => option.value);
  if (control.type === "number" || control.type === "range") {
    return control.value === "" ? null : control.valueAsNumber;
  }
  return control.value === "" && "null" in control.dataset ? null : control.value;
}

/** Named controls as one object: "a.b" nests, and "ids[]" collects. */
export function bodyOf(controls) {
  const body = {};
  for (const control of controls) {
    if (!control.name || control.matches(":disabled, fieldset, button")) continue;
    const path = control.name.replace("[]", "").split(".");
    const last = path.pop();
    const holder = path.reduce((parent, key) => (parent[key] ??= {}), body);
    const collects = control.name.endsWith("[]");
    if (collects) holder[last] ??= [];
    const chooses = control.type === "radio" || (collects && control.type === "checkbox");
    if (chooses && !control.checked) continue;
    if (collects) holder[last].push(valueOf(control));
    else holder[last] = valueOf(control);
  }
  return body;
}
