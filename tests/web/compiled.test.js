// Holds rules that are compiled to WebAssembly against the interpreter, in the playground's own worker. It needs no browser.
// SPECS names a further folder of specs, each beside its input, such as `engine/codegen/tests` writes.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { compiled } from "../../engine/web/site/engine.js";
import { serve } from "../../engine/web/site/worker.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const STATES = 5000;

const worker = new EventTarget();
const post = (/** @type {unknown} */ data) => worker.dispatchEvent(new MessageEvent("message", { data }));
Object.assign(globalThis, { addEventListener: worker.addEventListener.bind(worker) });
serve();
post(await compiled(new Blob([readFileSync(join(ROOT, "target/site/engine.wasm.xz"))])));

/**
 * @param {object} request
 * @returns {Promise<{ result?: Record<string, unknown>, error?: string }>}
 */
function ask(request) {
  return new Promise((resolve) => {
    Object.assign(globalThis, { postMessage: (/** @type {object} */ reply) => "progress" in reply || resolve(reply) });
    post(JSON.stringify(request));
  });
}

/**
 * Each spec of a folder, with its input or the first of its levels.
 * @param {string} folder
 */
function specsIn(folder) {
  const stems = readdirSync(folder).flatMap((file) => (file.endsWith(".puz") ? join(folder, file.slice(0, -4)) : []));
  const inputOf = (/** @type {string} */ stem) =>
    existsSync(stem) ? join(stem, readdirSync(stem).find((file) => file.endsWith(".in")) ?? "") : `${stem}.in`;
  return stems.map((stem) => [`${stem}.puz`, inputOf(stem)]);
}

for (const folder of [
  join(ROOT, "puzzles"),
  join(ROOT, "tests/lowered"),
  ...(process.env.SPECS ? [process.env.SPECS] : []),
]) {
  test(`compiled rules give the answers and the graphs of interpreted ones in ${folder}`, async (context) => {
    const [specs, compared] = [specsIn(folder), { answers: 0, graphs: 0 }];
    for (const files of specs) {
      const [spec, input] = files.map((file) => readFileSync(file, "utf8"));
      const both = async (/** @type {string} */ question, /** @type {number} */ states) => [
        await ask({ question, spec, input, states, backend: "interpreter" }),
        await ask({ question, spec, input, states, backend: "native" }),
      ];
      const [graphs, answers] = [await both("analyze", STATES), await both("solve", 4 * STATES)];
      for (const { error } of [...graphs, ...answers]) assert.doesNotMatch(error ?? "", /could not go on/, files[0]);
      assert.deepEqual([graphs[1].result, graphs[1].error], [graphs[0].result, graphs[0].error], files[0]);
      compared.graphs += Number(graphs[0].result !== undefined);
      if (!answers.every(({ result }) => result)) continue;
      assert.equal(answers[1].result?.output, answers[0].result?.output, files[0]);
      compared.answers += Number(answers[1].result?.backend === "native");
    }
    context.diagnostic(`of ${specs.length} specs: ${JSON.stringify(compared)}`);
    assert.ok(compared.answers > specs.length / 3 && compared.graphs > specs.length / 4);
  });
}
