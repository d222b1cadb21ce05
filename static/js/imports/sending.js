// Sends one file to be imported, with progress, for as long as it can still be cancelled.

import { api } from "../api.js";
import { follow, upload } from "../uploading.js";

// A file that may take a second becomes a run. Any but LAS may be packed, or hold a thousand wells.
const isQuick = (file) => file.size < (/\.las$/i.test(file.name) ? 20e6 : 40e3);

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
