// The page's Python. It runs here so that the page never waits for it, and can always end it.
// python.js is the other side, and lecnotes/inpage.py does the work.

/** @type {any} */
const scope = self;
const loaded = new Set();
/** @type {any} */
let inpage;
let received = 0, expected = 0;

/**
 * @param {string} name A path from this file.
 * @param {number} size Its length in bytes.
 */
async function download(name, size) {
  expected += size;
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`${name} could not be fetched (${response.status}).`);
  const counting = new TransformStream({
    transform(chunk, out) {
      received += chunk.length;
      scope.postMessage({ progress: Math.min(1, received / expected) });
      out.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counting), { headers: { "Content-Type": "application/wasm" } });
}

/** Everything is fetched side by side, and Pyodide is handed its two large files as they arrive. */
async function start() {
  const manifest = await (await fetch(new URL("python.json", import.meta.url), { cache: "no-cache" })).json();
  const address = (/** @type {string} */ name) => new URL(name, import.meta.url).href;
  const files = new Map(Object.entries(manifest.sizes).map(([name, size]) => [address(name), download(name, size)]));
  for (const file of files.values()) file.catch(() => {}); // reported where it is awaited
  const plainFetch = fetch;
  scope.fetch = (/** @type {any} */ url, /** @type {any} */ options) =>
    files.get(String(url)) ?? plainFetch(url, options);

  const { loadPyodide } = await import(address(`${manifest.pyodide}pyodide.mjs`));
  const pyodide = await Promise.race([
    loadPyodide({ indexURL: address(manifest.pyodide), stdin: () => null }),
    Promise.all(files.values()).then(() => new Promise(() => {})),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const name of manifest.archives) {
    pyodide.unpackArchive(await (await scope.fetch(address(name))).arrayBuffer(), "zip", { extractDir });
  }
  inpage = pyodide.pyimport("lecnotes.inpage");
}

/** @type {Promise<void> | undefined} */
let started;

scope.onmessage = async (/** @type {MessageEvent} */ { data: { request, size } }) => {
  try {
    const { key } = request;
    const capsule = loaded.has(key) ? null : download(`capsules/${key}`, size).then((file) => file.arrayBuffer());
    const [bytes] = await Promise.all([capsule, started ??= start()]);
    if (bytes) inpage.load(key, new Uint8Array(bytes));
    loaded.add(key);
    received = expected = 0;
    scope.postMessage({ running: true });
    scope.postMessage({ answer: JSON.parse(inpage.answer(JSON.stringify(request))) });
  } catch (error) {
    scope.postMessage({ failure: String(/** @type {Error} */ (error).message ?? error).slice(-300) });
  }
};
