// The worker that runs the engine. It is passed as text, so that a single file can hold it, and may use nothing outside itself.
// It holds only a cache, since each request names its spec, input and moves, so it can be ended at any time.

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {WebAssembly.Table} __indirect_function_table
 * @property {(length: number) => number} room
 * @property {() => void} respond
 */

export function serve() {
  /** @type {Promise<WebAssembly.Instance>} */
  let started;
  /** @type {Exports} */
  let engine;
  const bytesAt = (/** @type {number} */ at, /** @type {number} */ length) =>
    new Uint8Array(engine.memory.buffer, at >>> 0, length);
  /** @type {number[]} */
  const freeIndices = [];
  const link = (/** @type {number} */ at, /** @type {number} */ length) => {
    const { memory, __indirect_function_table: table } = engine;
    try {
      const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytesAt(at, length)), { engine: { memory } });
      const index = freeIndices.pop() ?? table.grow(1);
      table.set(index, exports.run);
      return index;
    } catch {
      // A browser refuses a function that is too large, and the engine then interprets the rules.
      return 0;
    }
  };
  const worker = {
    link,
    unlink: (/** @type {number} */ index) => freeIndices.push(index),
    milliseconds: () => performance.now(),
    send: (/** @type {number} */ at, /** @type {number} */ length) =>
      postMessage({
        ...JSON.parse(new TextDecoder().decode(bytesAt(at, length))),
        bytes: engine.memory.buffer.byteLength,
      }),
  };
  addEventListener("message", async ({ data }) => {
    try {
      if (typeof data !== "string") {
        started = WebAssembly.instantiate(/** @type {WebAssembly.Module} */ (data), { worker });
        return;
      }
      engine = /** @type {typeof engine} */ ((await started).exports);
      const request = new TextEncoder().encode(data);
      bytesAt(engine.room(request.length), request.length).set(request);
      engine.respond();
    } catch (error) {
      postMessage({ error: `The engine could not go on: ${error}`, bytes: Infinity });
    }
  });
}
