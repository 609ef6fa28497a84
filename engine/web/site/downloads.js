// The files that the playground hands out.

import { tagged } from "../page/dom.js";
import { fileName, zipped } from "./archive.js";
import { Engine, fetched } from "./engine.js";

/**
 * @import { Puzzle } from "./engine.js"
 * @import { Pack } from "./pack.js"
 * @import { Work } from "./works.js"
 */

/**
 * @param {string} name
 * @param {BlobPart} contents
 */
function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  tagged("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {Puzzle} puzzle */
export function downloadSpec({ name, spec }) {
  download(`${fileName(name)}.puz`, spec);
}

/** @param {Puzzle} puzzle */
export async function downloadProgram({ name, spec, params = {} }) {
  const exporter = new Engine(await fetched("exporter.wasm.xz"));
  download(`${fileName(name)}.cpp`, await exporter.ask("export", { spec, params }).finally(() => exporter.dismiss()));
}

/** @param {Work} work */
export function downloadAll(work) {
  download(`${fileName(work.title ?? work.name)}.zip`, zipped(work));
}

/**
 * One page with the engine, the spec and every case of every level. It holds no solution.
 * @param {Puzzle} puzzle
 * @param {Engine} reader
 */
export async function downloadGame({ name, spec, levels, params = {} }, reader) {
  /** @type {Pack} */
  const pack = { name, spec, params, inputs: [], levels: [] };
  for (const level of levels) {
    const { titles, messages } = await reader.ask("read", { spec, params, input: level.text });
    const mistake = messages.find(({ severity }) => severity === "error");
    if (mistake && level.text.trim() === "") continue;
    if (mistake)
      throw new Error(`The level "${level.name}" has a mistake, so nothing was exported.\n${mistake.rendered}`);
    const input = pack.inputs.push(level.text) - 1;
    for (const [at, title] of titles.entries())
      pack.levels.push({
        title: title ?? (titles.length > 1 ? `${level.name} ${at + 1}` : level.name),
        input,
        case: at,
      });
  }
  if (pack.levels.length === 0) throw new Error("There is no level to export.");
  // In JSON a `<` stands only in a string, where this means the same and cannot close the element.
  const data = JSON.stringify(pack).replaceAll("<", "\\u003c");
  const template = await (await fetch("game.html")).text();
  download(
    `${fileName(name)}.html`,
    template.replace('type="application/json">null', () => `type="application/json">${data}`),
  );
}
