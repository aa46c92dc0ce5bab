// Reads the states that Python packed. packing.py describes the format.

/** @typedef {{nodes: any[], states: number[][], numbers: Float32Array}} Pool */

/** @param {string} base64 */
export async function inflate(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {Uint8Array} bytes
 * @returns {Pool}
 */
export function readPayload(bytes) {
  const end = bytes.indexOf(0), planes = bytes.subarray(end + 1), n = planes.length / 4;
  const bits = new Uint32Array(n);
  for (let i = 0, last = 0; i < n; i++) {
    const change = planes[i] | (planes[n + i] << 8) | (planes[2 * n + i] << 16) | (planes[3 * n + i] << 24);
    bits[i] = last = (last + change) >>> 0;
  }
  const tree = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { ...tree, numbers: new Float32Array(bits.buffer) };
}

/**
 * @param {any} value
 * @param {Record<string, string>} colours
 * @returns {any}
 */
export function recolour(value, colours) {
  if (typeof value === "string") return Object.hasOwn(colours, value) ? colours[value] : value;
  if (Array.isArray(value)) return value.map((item) => recolour(item, colours));
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, recolour(item, colours)]));
}

/**
 * A fresh copy of a node each time, since plotly writes into what it is given.
 * @param {Pool} pool
 * @param {number} index
 * @param {Record<string, string>} colours
 * @returns {any}
 */
export function thaw(pool, index, colours) {
  const node = pool.nodes[index];
  if (node.$array) {
    const [offset, rows, columns] = node.$array;
    const row = (/** @type {number} */ start, /** @type {number} */ n) => pool.numbers.subarray(start, start + n);
    if (!columns) return row(offset, rows);
    return Array.from({ length: rows }, (_, i) => row(offset + i * columns, columns));
  }
  const child = (/** @type {any} */ item) =>
    Array.isArray(item) ? thaw(pool, item[0], colours) : recolour(item, colours);
  if (Array.isArray(node)) return node.map(child);
  return Object.fromEntries(Object.entries(node).map(([key, item]) => [key, child(item)]));
}
