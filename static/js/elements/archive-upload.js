// The dialog that opens an archive. Closing it cancels, and leaves no project behind.

import { api } from "../api.js";
import { LongForm } from "../long-form.js";
import { refresh } from "../page.js";
import { follow, upload } from "../uploading.js";

class ArchiveUpload extends LongForm {
  async work(form, signal, show) {
    const started = await upload("/api/v1/archives/jobs", new FormData(form), signal, (share) => show("Uploading", share));
    if (!started) return;
    try {
      if (await follow(started.run_id, signal, show)) {
        return signal.aborted ? refresh() : location.assign(`/projects/${started.project_id}/experiment`);
      }
    } catch (problem) {
      await discard(started.project_id);
      throw problem;
    }
    await discard(started.project_id);
  }
}

async function discard(project) {
  const url = `/api/v1/projects/${project}`;
  if (!(await api("GET", url)).wells) await api("DELETE", url);
  await refresh();
}

customElements.define("archive-upload", ArchiveUpload);
