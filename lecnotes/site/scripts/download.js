// Files for the reader to keep.
import { download } from "../../figures/player/dom.js";
import { tr } from "../../figures/player/wording.js";
import { FROM_DISK, fromDisk } from "./python.js";
import { ROOT } from "./roots.js";
import { PAGE, readEntry } from "./store.js";

/**
 * @param {string} name
 * @param {unknown} value
 */
export function downloadJson(name, value) {
  download(name, new Blob([`${JSON.stringify(value, null, 1)}\n`], { type: "application/octet-stream" }));
}

/**
 * The chapter's notebook, with the reader's answers in place of the stubs. It rejects with a sentence for the reader.
 * @param {import("./exercises.js").Task[]} tasks
 */
export async function downloadNotebook(tasks) {
  if (FROM_DISK) throw new Error(fromDisk(tr("The notebook cannot be read in a page that was opened as a file.")));
  const path = PAGE.split("/").map(encodeURIComponent).join("/");
  const notebook = await fetch(new URL(`_sources/${path}.ipynb`, ROOT)).then((file) => file.json()).catch(() => {
    throw new Error(tr("The notebook could not be fetched. Check the connection, and try again."));
  });
  for (const { name, call } of tasks) {
    const { source } = readEntry(`${PAGE}#${name}`);
    if (source === undefined) continue;
    const stub = notebook.cells.find((/** @type {any} */ cell) =>
      cell.metadata.tags?.includes("exercise") && [cell.source].flat().join("").trimEnd().endsWith(`\n${call}`)
    );
    if (!stub) throw new Error(tr("The chapter has changed since this page was loaded. Reload it, and try again."));
    stub.source = `${source.trimEnd()}\n\n\n${call}`.split(/(?<=\n)/);
  }
  downloadJson(`${PAGE.split("/").pop()}.ipynb`, notebook);
}
