// How far the player of a game has got. Each level is stored apart, under a key made of its own rules and text, so that
// neither another tab nor another export disturbs it.

import { recall, remember } from "../page/storage.js";
import { storedKeys } from "./stored-keys.js";

/**
 * @import { Pack } from "./pack.js"
 *
 * @typedef {object} Standing
 * @property {number[]} path The choices that lead to where the player is.
 * @property {number | null} record The fewest moves that have solved the level.
 * @property {number[]} [solution] Their choices.
 * @property {number} [look] A checksum of the level's opening.
 *
 * @typedef {{ level: number, paths: (number[] | null)[], records: (number | null)[] }} WholeSave
 * Games of the second release stored all their levels under one key. It is read, and never written.
 */

/** @param {unknown} value */
export function checksum(value) {
  return [...JSON.stringify(value)].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) >>> 0, 0);
}

/**
 * The whole saves of this pack, and of the same pack before levels were added at its end. The fullest comes first.
 * @param {Pack} pack
 * @returns {WholeSave[]}
 */
function wholeSaves({ name, spec, inputs }) {
  if (storedKeys(`game:${name}:`).length === 0) return [];
  return inputs.flatMap((_, at) => recall(`game:${name}:${checksum([spec, inputs.slice(0, at + 1)])}`) ?? []).reverse();
}

/**
 * @param {Standing} standing
 * @param {Partial<Standing> | null} [other]
 * @returns {Standing} With the better of their records. Of equal ones, that with a solution can be carried over.
 */
function bettered(standing, other) {
  if (typeof other?.record !== "number" || other.record > (standing.record ?? Infinity)) return standing;
  if (other.record === standing.record && !other.solution) return standing;
  return { ...standing, record: other.record, solution: other.solution, look: other.look };
}

export class Progress {
  /** @param {Pack} pack */
  constructor(pack) {
    const sums = pack.inputs.map((input) => checksum([pack.spec, input, ...Object.entries(pack.params)]));
    this.name = pack.name;
    this.keys = pack.levels.map((level) => `level:${pack.name}:${sums[level.input]}:${level.case}`);
    this.wholeSaves = wholeSaves(pack);
    /** @type {Standing[]} What this page has saved, for a browser that stores nothing. */
    this.own = [];
  }

  /** The level that was played last. */
  get latest() {
    const { key, level } = recall(`playing:${this.name}`) ?? this.wholeSaves[0] ?? {};
    if (this.keys[level] !== key && this.keys.includes(key)) return this.keys.indexOf(key);
    return level < this.keys.length ? level : 0;
  }

  /**
   * @param {number} level
   * @returns {Standing}
   */
  standing(level) {
    const stored = recall(this.keys[level]);
    const path = this.wholeSaves.find(({ paths }) => paths[level])?.paths[level] ?? [];
    const older = this.wholeSaves.map(({ records }) => ({ record: records[level] }));
    return [stored, ...older].reduce(bettered, this.own[level] ?? stored ?? { path, record: null });
  }

  /**
   * A record is taken only if it is a better one.
   * @param {number} level
   * @param {Partial<Standing>} news
   */
  save(level, news) {
    const standing = this.standing(level);
    this.own[level] = bettered({ ...standing, path: news.path ?? standing.path }, news);
    remember(this.keys[level], this.own[level]);
  }

  /** @param {number} level */
  notePlaying(level) {
    remember(`playing:${this.name}`, { key: this.keys[level], level });
  }

  /**
   * Gives the solutions from other exports that may be of a level whose file or rules have since been edited.
   * @returns {((level: number, look: number) => number[][]) | null} Null if there are none.
   */
  strays() {
    const keys = new Set(this.keys);
    /** @type {Standing[]} */
    const standings = storedKeys(`level:${this.name}:`).flatMap((key) => (keys.has(key) ? [] : (recall(key) ?? [])));
    const solved = standings.filter(({ solution }) => solution);
    /** @type {WholeSave[]} */
    const saves = storedKeys(`game:${this.name}:`).flatMap((key) => recall(key) ?? []);
    if (solved.length + saves.length === 0) return null;
    return (level, look) => [
      ...solved.flatMap((standing) => (standing.look === look && standing.solution ? [standing.solution] : [])),
      ...saves.flatMap(({ paths, records }) => (typeof records[level] === "number" ? [paths[level] ?? []] : [])),
    ];
  }
}
