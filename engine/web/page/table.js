// A level as `engine view` wrote it (see excerpt.rs), unpacked.

import { DEAD_END, openingOf, UNKNOWN } from "./level.js";

/**
 * @import { Button, Cell, Level, Move, Outlook, Rating, Scene, Shape } from "./level.js"
 * @import { Spot } from "./game.js"
 *
 * @typedef {[shared: number, shapes: number[], lines: number[], toGoal: string, depth: number | null, moves: number[], verdict: number | null, state: number]} Entry
 * `toGoal` is a cost, "goal", "dead", or "" if it is not known.
 *
 * @typedef {object} Data
 * @property {string} name
 * @property {string} level
 * @property {string} about
 * @property {number | null} cap The most moves that the puzzle allows.
 * @property {[string, string][]} figures
 * @property {string[]} notes
 * @property {number[] | null} byDepth
 * @property {(Shape & { isOverlay: boolean })[]} shapes
 * @property {string[]} texts
 * @property {{ direction: Cell | null, cells: Cell[], buttons: Button[] }[]} gestures
 * @property {Cell[] | null} corners
 * @property {Cell[][]} walls
 * @property {boolean} hasBoard
 * @property {number[]} starts Packed as moves are.
 * @property {number[]} solution Its positions.
 * @property {Entry[]} positions
 */

/** Stands for a position, while a start has still to be chosen. */
const OPENING = -1;

/** @implements {Level} */
export class Table {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.isKnown = true;
    this.root = data.texts[data.starts[0]] === "" ? data.starts[2] : OPENING;
  }

  /** @param {number} position */
  has(position) {
    return position >= 0 && position < this.data.positions.length;
  }

  /** @param {number} position */
  edges(position) {
    const { texts, gestures, starts, positions } = this.data;
    const packed = position === OPENING ? starts : positions[position][5];
    return Array.from({ length: packed.length / 4 }, (_, choice) => {
      const [label, cost, to, flags] = packed.slice(choice * 4, choice * 4 + 4);
      return { ...gestures[flags >> 1], label: texts[label], cost: texts[cost], to, isBest: flags % 2 === 1, choice };
    });
  }

  /** @param {number} position */
  toGoal(position) {
    return this.has(position) ? this.data.positions[position][3] : "";
  }

  /** @param {number} position */
  picture(position) {
    const { positions, shapes, texts, corners, walls, hasBoard } = this.data;
    const [shared, own, lines] = positions[position];
    const painted = [...positions[0][1].slice(0, shared), ...own].map((number) => shapes[number]);
    return {
      shapes: painted.filter(({ isOverlay }) => !isOverlay),
      overlays: painted.filter(({ isOverlay }) => isOverlay),
      lines: lines.flatMap((number) => texts[number].split("\n")),
      corners,
      walls,
      hasBoard,
    };
  }

  /**
   * @param {number} position
   * @returns {Move[]}
   */
  moves(position) {
    return this.edges(position).map((edge) => ({ ...edge, rating: this.rate(edge.to, edge.isBest) }));
  }

  /**
   * @param {number} to
   * @param {boolean} isBest
   * @returns {Rating}
   */
  rate(to, isBest) {
    const toGoal = this.toGoal(to);
    if (!this.has(to)) return { kind: "beyond", note: "off the page" };
    if (toGoal === "dead") return { kind: "dead", note: "dead end" };
    if (toGoal === "goal") return { kind: "goal", note: this.data.positions[to][6] === null ? "goal" : "end" };
    return { kind: isBest ? "best" : "", note: toGoal && `${toGoal} left` };
  }

  /**
   * @param {number} position
   * @param {number} made The moves so far.
   * @returns {Scene}
   */
  scene(position, made) {
    const { 6: verdict, 7: key } = this.data.positions[position];
    return {
      picture: this.picture(position),
      moves: made === this.data.cap ? [] : this.moves(position),
      key,
      isGoal: this.toGoal(position) === "goal",
      player: null,
      verdict: verdict === null ? null : this.data.texts[verdict],
      position,
    };
  }

  async opening() {
    if (this.root !== OPENING) return this.scene(this.root, 0);
    const starts = this.edges(OPENING).filter(({ to }) => this.has(to));
    const pictures = [starts[0], starts[starts.length - 1]].map(({ to }) => this.picture(to));
    return { ...openingOf(this.moves(OPENING), pictures), position: OPENING };
  }

  /**
   * @param {Spot} spot
   * @param {number} choice
   */
  async after({ scene, made }, choice) {
    const { to } = this.edges(scene.position ?? OPENING)[choice];
    return this.has(to) ? this.scene(to, scene.isOpening ? 0 : made + 1) : null;
  }

  /**
   * @param {Spot} spot
   * @returns {Promise<Outlook>}
   */
  async advise({ scene, made }) {
    const from = scene.position ?? OPENING;
    if (this.toGoal(from) === "dead" || this.data.solution.length === 0) return DEAD_END;
    const way = this.alongSolution(from) ?? this.bestWay(from);
    const [left, isInGame] = [this.toGoal(way.at(-1)?.to ?? from), scene.verdict !== null];
    if (left === "" && way.length === 0) return UNKNOWN;
    // With a limit on moves, a dearer way may be short enough where the cheapest is not.
    if (made + way.length - Number(from === OPENING) > (this.data.cap ?? Infinity))
      return way.every(({ cost }) => cost === "1") ? DEAD_END : UNKNOWN;
    const keys = way.map(({ to }) => this.data.positions[to][7]);
    return { kind: "way", steps: way, keys, beyond: left === "goal" || isInGame ? undefined : left };
  }

  stop() {}

  /** @param {number} from */
  alongSolution(from) {
    const line = [OPENING, ...this.data.solution];
    const rest = line.includes(from) ? line.slice(line.indexOf(from)) : null;
    return rest?.slice(1).map((to, at) =>
      this.edges(rest[at])
        .filter((edge) => edge.to === to)
        .reduce((cheapest, edge) => (BigInt(edge.cost) < BigInt(cheapest.cost) ? edge : cheapest)),
    );
  }

  /**
   * To a goal, or as far towards one as the page goes.
   * @param {number} from
   */
  bestWay(from) {
    return this.search(from, (position) => this.toGoal(position) === "goal", true);
  }

  /**
   * The choices that lead from the opening to a state.
   * @param {number} state
   */
  routeTo(state) {
    const isThere = (/** @type {number} */ position) => this.data.positions[position]?.[7] === state;
    const along = this.alongSolution(this.root) ?? [];
    const at = along.findIndex(({ to }) => isThere(to));
    const way = at >= 0 && !isThere(this.root) ? along.slice(0, at + 1) : this.search(this.root, isThere, false);
    return way.map(({ choice }) => choice);
  }

  /**
   * Breadth first. If no position is wanted, it gives the way to the last that it met.
   * @param {number} from
   * @param {(position: number) => boolean} isWanted
   * @param {boolean} takesOnlyBest
   */
  search(from, isWanted, takesOnlyBest) {
    /** @type {Map<number, [number, ReturnType<Table["edges"]>[number]] | null>} */
    const reached = new Map([[from, null]]);
    let end = from;
    for (end of reached.keys()) {
      if (isWanted(end)) break;
      for (const edge of this.edges(end)) {
        if ((edge.isBest || !takesOnlyBest) && this.has(edge.to) && !reached.has(edge.to))
          reached.set(edge.to, [end, edge]);
      }
    }
    const way = [];
    for (let step = reached.get(end); step; step = reached.get(step[0])) way.push(step[1]);
    return way.reverse();
  }

  /** @returns {import("./graph.js").Outline} */
  graph() {
    const { positions, solution, byDepth } = this.data;
    const count = positions.reduce((most, entry) => Math.max(most, entry[7] + 1), 0);
    const stateOf = (/** @type {number} */ to) => (to < 0 ? ~to : (positions[to]?.[7] ?? count));
    const reach = (/** @type {number[]} */ packed) =>
      packed.flatMap((to, at) => (at % 4 === 2 && stateOf(to) < count ? [stateOf(to)] : []));
    /** @type {Entry[]} */
    const firsts = [];
    for (const entry of positions) firsts[entry[7]] ??= entry;
    return {
      keys: firsts.map((_, state) => state),
      kinds: firsts.map(({ 3: toGoal }) => (toGoal === "goal" || toGoal === "dead" ? toGoal : "node")),
      targets: firsts.map((entry) => reach(entry[5])),
      starts: [...new Set(reach(this.data.starts))],
      solution: solution.map(stateOf),
      depths: firsts.map((entry) => entry[4]),
      byDepth,
    };
  }
}
