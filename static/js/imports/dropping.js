// Files and folders dropped from the desktop.

/** Marks `target` while files hover over it, and passes dropped ones to `take`. */
export function acceptFiles(target, take, signal) {
  const on = (type, handle) =>
    target.addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && handle(event), { signal });
  on("dragover", (event) => {
    event.preventDefault();
    target.dataset.dropping = "";
  });
  on("dragleave", (event) => target.contains(event.relatedTarget) || delete target.dataset.dropping);
  on("drop", async (event) => {
    event.preventDefault();
    delete target.dataset.dropping;
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    take((await Promise.all(dropped)).flat());
  });
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return new Promise((resolve, reject) => entry.file(resolve, reject));
  const reader = entry.createReader();
  const entries = [];
  // A folder is listed in batches, and ends with an empty one.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    entries.push(...batch);
  }
  return (await Promise.all(entries.map(filesIn))).flat();
}
