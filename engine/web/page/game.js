// A line of play, and a place on it. The line always runs on to a goal if the page knows a way.

/** @import { Level, Move } from "./level.js" */

export class Game {
  /** @param {Level} level */
  constructor(level) {
    this.level = level;
    this.start = 0;
    /** @type {Move[]} */
    this.line = [];
    this.at = 0;
    this.reset();
  }

  get state() {
    return this.at === 0 ? this.start : this.line[this.at - 1].to;
  }

  /** Every state of the line. */
  get states() {
    return [this.start, ...this.line.map((move) => move.to)];
  }

  get cost() {
    return this.line.slice(0, this.at).reduce((sum, move) => sum + BigInt(move.cost), 0n);
  }

  reset() {
    this.follow(Array.from({ length: Math.max(this.level.data.solution, 1) }, (_, state) => state));
    this.at = 0;
  }

  /** @param {number} at */
  seek(at) {
    this.at = Math.max(0, Math.min(at, this.line.length));
  }

  /** @param {Move} move */
  play(move) {
    if (this.line[this.at]?.label !== move.label) {
      this.line = [...this.line.slice(0, this.at), move, ...this.wayOn(move.to)];
    }
    this.at += 1;
  }

  /** @param {number} state */
  jump(state) {
    if (!this.states.includes(state) && state < this.level.data.solution) this.reset();
    if (this.states.includes(state)) return this.seek(this.states.indexOf(state));
    const way = [];
    for (let before = state; before >= 0; before = this.level.parents[before]) way.push(before);
    this.follow(way.reverse());
    this.at = this.line.length;
    this.line = this.line.concat(this.wayOn(state));
  }

  /** @param {number[]} states */
  follow(states) {
    this.start = states[0];
    this.line = states.slice(1).map((to, at) => {
      const moves = this.level.moves(states[at]).filter((move) => move.to === to);
      return moves.reduce((cheapest, move) => (BigInt(move.cost) < BigInt(cheapest.cost) ? move : cheapest));
    });
  }

  /**
   * A best way to a goal within the page, or no moves. It searches, since free moves can go round in a circle.
   * @param {number} from
   */
  wayOn(from) {
    /** @type {Map<number, [number, Move] | null>} */
    const reached = new Map([[from, null]]);
    for (const state of reached.keys()) {
      if (this.level.toGoal(state) === "goal") {
        const way = [];
        for (let step = reached.get(state); step; step = reached.get(step[0])) way.push(step[1]);
        return way.reverse();
      }
      for (const move of this.level.moves(state)) {
        if (move.isBest && this.level.has(move.to) && !reached.has(move.to)) reached.set(move.to, [state, move]);
      }
    }
    return [];
  }
}
