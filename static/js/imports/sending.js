// Sends one file to be imported, with progress, for as long as it can still be cancelled.

import { api, Problem } from "../api.js";

// A file that may take a second becomes a run. Any but LAS may be packed, or hold a thousand wells.
const isQuick = (file) => file.size < (/\.las$/i.test(file.name) ? 20e6 : 40e3);
const POLL_MS = 100;

export function formOf(field, file, options) {
  const form = new FormData();
  form.append(field, file);
  form.append("options", JSON.stringify(options));
  return form;
}

/** Answers with the import's report, or null if `signal` cancelled it. */
export async function sendFile(project, file, options, { signal, show }) {
  const url = `/api/v1/projects/${project}/imports`;
  if (isQuick(file)) {
    const answer = await upload(url, formOf("files", file, options), signal, (share) => {
      if (share < 1) show("Uploading", share);
      else show("Reading", null, { final: true });
    });
    return answer?.files[0] ?? null;
  }
  const started = await upload(`${url}/jobs`, formOf("file", file, options), signal, (share) => show("Uploading", share));
  return started && (await follow(started.run_id, signal, show)) ? api("GET", `/api/v1/imports/${started.import_id}`) : null;
}

// fetch() cannot report how much has been sent.
function upload(url, form, signal, progress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.upload.onprogress = ({ loaded, total }) => progress(loaded / total);
    // Once the server has the whole file, hanging up would not stop it.
    request.upload.onload = () => signal.removeEventListener("abort", abort);
    request.onabort = () => resolve(null);
    request.onerror = () => reject(new Problem({ detail: "The file could not be sent. Is Wirelearn still running?" }));
    request.onload = () => {
      if (request.status < 300) resolve(request.response);
      else reject(new Problem({ detail: request.statusText, ...request.response }));
    };
    request.open("POST", url);
    request.send(form);
  });
}

async function follow(id, signal, show) {
  const url = `/api/v1/runs/${id}`;
  for (;;) {
    const run = await (signal.aborted ? api("POST", `${url}/cancel`) : api("GET", url));
    if (run.status === "failed") throw new Problem({ detail: run.error });
    if (run.status === "succeeded" || run.status === "cancelled") return run.status === "succeeded";
    show(run.status === "queued" ? "Waiting for a worker" : "Reading", run.progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
