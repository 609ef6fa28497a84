// The list from which a work is chosen.

import { tagged } from "../page/dom.js";
import { backupOf, latestFirst, storedWorks, titleOf } from "./works.js";

/**
 * @import { Puzzle } from "./engine.js"
 * @import { Work } from "./works.js"
 */

/**
 * Works of one title are numbered, from the oldest.
 * @param {Work} work
 * @param {Work[]} all The oldest first.
 */
function optionOf(work, all) {
  const number = all.filter((other) => titleOf(other) === titleOf(work)).indexOf(work) + 1;
  const when = new Date(work.edited ?? 0).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  return new Option(`${titleOf(work)}${number > 1 ? ` #${number}` : ""}, ${when}, ${backupOf(work)}`, work.id);
}

/**
 * @param {HTMLSelectElement} chooser
 * @param {Puzzle[]} puzzles
 * @param {Work} open
 * @param {string} chosen Empty if the open work is neither stored nor shipped.
 */
export function listWorks(chooser, puzzles, open, chosen) {
  const works = storedWorks();
  const groups = {
    "Not stored": chosen === "" ? [new Option(titleOf(open), "")] : [],
    "Your work": latestFirst(works).map((work) => optionOf(work, works)),
    "Start from": puzzles.map(({ name }) => new Option(name)),
  };
  const filled = Object.entries(groups).filter(([, options]) => options.length > 0);
  chooser.replaceChildren(...filled.map(([label, options]) => tagged("optgroup", { label }, ...options)));
  chooser.value = chosen;
}
