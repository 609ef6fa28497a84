// What Undo can take back in each text of a work. It is stored apart from the work, and gives way when room runs out.

import { recall, remember } from "../page/storage.js";
import { storedKeys } from "./stored-keys.js";

/**
 * @import { LevelFile } from "./engine.js"
 * @import { Work } from "./works.js"
 * @typedef {{ done: unknown[], undone: unknown[] }} History As the editor writes it, with the oldest step first.
 */

/** For one text. */
const MOST_STORED_CHARACTERS = 1 << 17;

/** @type {WeakMap<Work | LevelFile, History | undefined>} That of a work is the history of its spec. */
export const histories = new WeakMap();

/**
 * @param {History | undefined} history
 * @returns {History | undefined}
 */
function shortened(history) {
  if (!history || JSON.stringify(history).length <= MOST_STORED_CHARACTERS) return history;
  const latest = (/** @type {unknown[]} */ steps) => steps.slice(Math.ceil(steps.length / 4));
  return shortened({ done: latest(history.done), undone: latest(history.undone) });
}

/** @param {Work} work Just stored. */
export function storeHistories(work) {
  const texts = [work, ...work.levels].map((text) => shortened(histories.get(text)));
  if (!remember(`history:${work.id}`, { edited: work.edited, texts })) remember(`history:${work.id}`, null);
}

/** @param {Work} work */
export function recallHistories(work) {
  const stored = recall(`history:${work.id}`);
  // The steps of another version would undo the wrong characters.
  if (!stored || stored.edited !== work.edited) return;
  for (const [at, text] of [work, ...work.levels].entries()) histories.set(text, stored.texts[at] ?? undefined);
}

export function dropHistories() {
  for (const key of storedKeys("history:")) remember(key, null);
}
