// The user's works: how they are stored, shared and opened. Each has a key of its own, so that none overwrites another.

import { recall, remember } from "../page/storage.js";
import { dropHistories, storeHistories } from "./histories.js";
import { packed, unpacked } from "./packing.js";
import { paramsIn } from "./parameters.js";

/**
 * @import { Puzzle } from "./engine.js"
 * @typedef {Puzzle & { title?: string, id?: string, edited?: number }} Work It has no id until it is first stored, and
 * no title until the user gives it one. Its name follows the spec.
 */

const LINK_PREFIX = "#puzzle=";
const MOST_LINK_BYTES = 1 << 18;

/** @returns {string[]} */
const storedIds = () => recall("works") ?? [];

/** @returns {Work[]} In the order in which they were made. */
export const storedWorks = () => storedIds().flatMap((id) => recall(`work:${id}`) ?? []);

/** @param {Work[]} works */
export const latestFirst = (works) => [...works].sort((a, b) => (b.edited ?? 0) - (a.edited ?? 0));

/** @param {Work} work */
export const titleOf = ({ title, name }) => title ?? name;

/**
 * A title like this one that no stored work has.
 * @param {string} wanted
 */
export function freeTitle(wanted) {
  const taken = new Set(storedWorks().map(titleOf));
  let title = wanted;
  for (let number = 2; taken.has(title); number++) title = `${wanted} (${number})`;
  return title;
}

/**
 * @param {Work} work
 * @returns {Work | null}
 */
export const storedVersion = ({ id }) => (id ? recall(`work:${id}`) : null);

/**
 * Whether another tab has stored a version that this one is not based on.
 * @param {Work} work
 */
export function isOutdated(work) {
  const stored = storedVersion(work);
  return stored !== null && stored.edited !== work.edited;
}

/** @param {Work} work */
function write(work) {
  const id = work.id ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
  const edited = Math.max(Date.now(), (work.edited ?? 0) + 1);
  if (!storedIds().includes(id) && !remember("works", [...storedIds(), id])) return false;
  if (!remember(`work:${id}`, { ...work, id, edited })) {
    if (!work.id) discard({ ...work, id });
    return false;
  }
  Object.assign(work, { id, edited });
  storeHistories(work);
  return true;
}

/**
 * Says whether the browser kept it.
 * @param {Work} work
 */
export function store(work) {
  if (write(work)) return true;
  dropHistories();
  return write(work);
}

/** @param {Work} work */
export function discard({ id }) {
  for (const kind of ["work", "history", "downloaded"]) remember(`${kind}:${id}`, null);
  remember(
    "works",
    storedIds().filter((other) => other !== id),
  );
}

/** @param {Work} work */
export function noteDownload({ id, edited }) {
  if (id) remember(`downloaded:${id}`, edited);
}

/**
 * Whether there is a copy outside the browser, in words.
 * @param {Work} work
 */
export function backupOf({ id, edited }) {
  const downloaded = recall(`downloaded:${id}`);
  if (downloaded === null) return "never downloaded";
  return downloaded === edited ? "downloaded" : "changed since its download";
}

/**
 * A reload is to open it. A new tab opens what any tab had last.
 * @param {string} name The id of a work, or the name of a shipped puzzle.
 */
export function noteOpen(name) {
  remember("open", name);
  // The entry of the tab's history outlasts a reload, and needs no room in storage.
  const isNoted = history.state?.open === name && !location.hash;
  if (!isNoted) history.replaceState({ ...history.state, open: name }, "", location.pathname + location.search);
}

/** @param {number} level */
export function noteLevel(level) {
  if (level !== lastLevel()) history.replaceState({ ...history.state, level }, "");
}

/** @returns {number} */
export const lastLevel = () => history.state?.level ?? 0;

/** @returns {string | null} */
export const lastOpen = () => history.state?.open ?? recall("open");

/** @param {Work} work */
export function fragmentOf({ name, title, spec, levels, params }) {
  const bytes = new TextEncoder().encode(JSON.stringify({ name, title, spec, levels, params }));
  if (bytes.length > MOST_LINK_BYTES) throw new Error("This is too much for a link. Download it, or export a game.");
  return LINK_PREFIX + packed(bytes);
}

/**
 * A stranger wrote it, so only its texts are taken.
 * @param {string} fragment
 * @returns {Work | null} Null if it is no link to a puzzle.
 */
export function workOfFragment(fragment) {
  if (!fragment.startsWith(LINK_PREFIX)) return null;
  try {
    const { name, title, spec, levels, params } = JSON.parse(
      new TextDecoder().decode(unpacked(fragment.slice(LINK_PREFIX.length, MOST_LINK_BYTES), MOST_LINK_BYTES)),
    );
    const files = Array.from(levels, (/** @type {{ name: unknown, text: unknown }} */ level) => ({
      name: String(level.name),
      text: String(level.text),
    }));
    return {
      name: String(name),
      title: title ? String(title) : undefined,
      spec: String(spec),
      levels: files,
      params: paramsIn(params),
    };
  } catch {
    throw new Error("This link is damaged. It may have been cut short when it was sent.");
  }
}
