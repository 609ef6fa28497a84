// A work as a .zip: the spec beside a folder of its levels, as `engine test` expects them.

import { strToU8, unzipSync, zipSync } from "fflate";
import { messageOf } from "../page/dom.js";

/** @import { Work } from "./works.js" */

/** Holds the order of the levels, the names that a file's name cannot spell, and the parameters that are set. */
export const NAMES_FILE = "playground.json";
const MOST_UNZIPPED_BYTES = 1 << 25;

/** @param {string} name */
export const fileName = (name) => name.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 80) || "puzzle";

/** @param {Work} work */
export function zipped({ name, title, spec, levels, params }) {
  const files = { [`${fileName(name)}.puz`]: strToU8(spec) };
  const taken = new Set();
  const names = levels.map((level) => {
    let stem = fileName(level.name);
    // Many disks take `A.in` and `a.in` for one file.
    while (taken.has(stem.toLowerCase())) stem += "_";
    taken.add(stem.toLowerCase());
    files[`${fileName(name)}/${stem}.in`] = strToU8(level.text);
    return { file: `${stem}.in`, name: level.name };
  });
  files[NAMES_FILE] = strToU8(JSON.stringify({ name, title, params, levels: names }, null, 2));
  return new Uint8Array(zipSync(files));
}

/**
 * Its files, without their folders and without those that a system hides.
 * @param {File} zip
 */
export async function unzipped(zip) {
  let total = 0;
  const filter = (/** @type {import("fflate").UnzipFileInfo} */ { name, size, originalSize }) => {
    total += Math.max(size, originalSize);
    if (total > MOST_UNZIPPED_BYTES) throw new Error(`it holds over ${MOST_UNZIPPED_BYTES >> 20} MiB`);
    return !/\/$|(^|\/)\.[^./]/.test(name);
  };
  try {
    const files = unzipSync(new Uint8Array(await zip.arrayBuffer()), { filter });
    return Object.entries(files).map(([path, bytes]) => new File([new Uint8Array(bytes)], path.replace(/.*\//, "")));
  } catch (error) {
    throw new Error(`${zip.name} cannot be opened: ${messageOf(error)}.`);
  }
}
