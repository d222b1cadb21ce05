// Uploads a file and follows the run that it starts. Both show progress and can be cancelled.

import { api, Problem } from "./api.js";

const POLL_MS = 100;

/** Answers null if cancelled. It is no fetch(), which cannot report how much has been sent. */
export function upload(url, form, signal, progress) {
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

/** Answers whether the run succeeded, which it has not if `signal` cancelled it. */
export async function follow(id, signal, show) {
  const url = `/api/v1/runs/${id}`;
  for (;;) {
    const run = await (signal.aborted ? api("POST", `${url}/cancel`) : api("GET", url));
    if (run.status === "failed") throw new Problem({ detail: run.error });
    if (run.status === "succeeded" || run.status === "cancelled") return run.status === "succeeded";
    show(run.status === "queued" ? "Waiting for a worker" : run.message || "Reading", run.progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
