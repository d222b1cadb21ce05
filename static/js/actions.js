// Changes go to the server one at a time, in the order they were made.

import { api } from "./api.js";
import { clearErrors, confirmed, showError, toast } from "./messages.js";
import { refresh } from "./page.js";

let queue = Promise.resolve();
let waiting = 0;
let ownRevision = 0;

/** Queues `request`. Answers with its result, or undefined once its error has been shown. */
export function act(request, source) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(async () => {
    let answer, stale = true;
    try {
      answer = await request();
      clearErrors();
    } catch (problem) {
      stale = problem.status === 409 || problem.status === 404;
      if (stale && !source?.matches("form")) toast(problem.message, "bad");
      else showError(problem, source);
    }
    if (waiting === 1 && stale) await refresh();
    waiting -= 1;
    if (!waiting) document.body.ariaBusy = null;
    return answer;
  });
  return queue;
}

export const settled = () => queue;

/** Calls a route of the open experiment, at the revision that this page shows or last made. */
export async function callExperiment(method, route, body) {
  const { experiment, revision } = document.getElementById("page").dataset;
  const url = `/api/v1/experiments/${experiment}/${route}?revision=${Math.max(revision, ownRevision)}`;
  const answer = await api(method, url, body);
  ownRevision = answer.revision;
  return answer;
}

/** Applies JSON Patch operations to the open experiment's draft. */
export function patchDraft(operations, source) {
  return act(() => callExperiment("PATCH", "draft", operations), source);
}

/** Sends a request. If the server says what it would take with it, asks before forcing it. */
export async function callAsking(method, url, body) {
  try {
    return (await api(method, url, body)) ?? {};
  } catch (problem) {
    if (problem.field !== "force") throw problem;
    if (!(await confirmed(problem.message, "Go ahead"))) return undefined;
    return (await api(method, `${url}${url.includes("?") ? "&" : "?"}force=true`, body)) ?? {};
  }
}
