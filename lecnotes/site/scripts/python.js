// Asks the page's Python to do a job. Nothing is fetched until the first one.
import { tr } from "../../figures/player/wording.js";

/**
 * Told "loading" with the share that has arrived, then "running".
 * @typedef {(stage: "loading" | "running", share?: number) => void} Report
 */

const HERE = new URL(document.currentScript?.getAttribute("src") ?? ".", location.href);

/** @param {string} trouble A sentence, which this follows with the cure. */
export function fromDisk(trouble) {
  return tr("%1 Run “lecnotes serve” in the book’s folder, and open the address that it prints.", trouble);
}

export const FROM_DISK = location.protocol === "file:"
  ? fromDisk(tr("Python cannot run in a page that was opened as a file."))
  : "";

/** @type {Worker | undefined} */
let worker;
/** Ends the job in hand. @type {((reason: Error) => void) | undefined} */
let abandon;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Ends Python, whatever it is doing. The next job starts it again, from the browser's cache.
 * @param {string} [reason]
 */
export function stopPython(reason = tr("Stopped.")) {
  worker?.terminate();
  worker = undefined;
  abandon?.(new Error(reason));
}

/**
 * The address of one of the site's own files.
 * @param {string} name
 */
export function siteFile(name) {
  return new URL(name, HERE).href;
}

/**
 * Jobs run one at a time. The promise is rejected with a sentence for the reader.
 * @param {{key: string, size: number}} capsule
 * @param {object} request The job, and the arguments that lecnotes/inpage.py takes for it.
 * @param {Report} report
 * @returns {Promise<any>}
 */
export function askPython({ key, size }, request, report) {
  const job = () =>
    new Promise((resolve, reject) => {
      if (FROM_DISK) return reject(new Error(FROM_DISK));
      abandon = reject;
      if (!worker) report("loading", 0);
      worker ??= new Worker(siteFile("worker.js"), { type: "module" });
      worker.onerror = () => stopPython(tr("Python could not start in this browser."));
      let running = false;
      worker.onmessage = ({ data }) => {
        if ("progress" in data) report("loading", data.progress);
        else if (data.running) running = true, report("running");
        else if (data.answer) {
          resolve(data.answer);
          // A worker keeps all the memory that it ever took.
          if (/MemoryError/.test(data.answer.headline ?? data.answer.error)) stopPython();
        } else if (running) stopPython(tr("Python gave up, perhaps for lack of memory. (%1)", data.failure));
        else stopPython(tr("Python could not be loaded. Check the connection, and try again. (%1)", data.failure));
      };
      worker.postMessage({ request: { key, ...request }, size });
    });
  const result = queue.then(job);
  queue = result.catch(() => {});
  return result;
}
