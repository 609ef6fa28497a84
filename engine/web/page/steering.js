// Makes moves from clicks, drags, keys and directions, and keeps the piece that is chosen.

import { watchGestures } from "./gestures.js";
import { begunBy, carried, clickedAt, draggedBy, droppedAt, gripOf, heldAt, shortestOf } from "./intent.js";
import { directionOf, offered } from "./moves.js";

/**
 * @import { Option, Sequence } from "./intent.js"
 * @import { Cell } from "./level.js"
 * @import { Player } from "./player.js"
 */

/** With more moves than this, a click finds only those that name their cell. */
const MOST_PREVIEWS = 300;

export class Steering {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    /** @type {number[] | null} A cell of the chosen piece. */
    this.chosen = null;
    /** @type {number[][]} With `typed`, the beginning of some taps or keys that the spec gives a move. */
    this.tapped = [];
    this.typed = "";
    const { camera, picture } = player.board;
    let [start, pans] = [[0, 0], false];
    watchGestures(picture, {
      press: (x, y) => {
        start = camera.placeAt(x, y);
        pans = camera.isZoomed && !this.isOnPiece(cellOf(start));
      },
      pan: (dx, dy, fingers) => (pans || fingers > 1) && camera.pan([dx, dy]),
      zoom: (factor, x, y) => camera.zoom(factor, camera.placeAt(x, y)),
      takesWheel: () => camera.canZoom,
      tap: () => {
        const cell = cellOf(start);
        player.input(() => this.click(cell));
      },
      drop: (x, y) => {
        const [from, to] = [start, camera.placeAt(x, y)];
        if (!pans) player.input(() => this.drag(from, to));
      },
    });
  }

  /** @param {number[]} cell */
  isOnPiece([x, y]) {
    const covers = (/** @type {import("./sprites.js").Sprite} */ sprite) =>
      sprite.kind === "piece" && sprite.cells.some((cell) => sprite.x + cell[0] === x && sprite.y + cell[1] === y);
    return [...this.player.board.scene.keys()].some(covers);
  }

  /** @param {Cell[]} cells */
  placed(cells) {
    const { frame } = this.player.board;
    return frame ? cells.map((cell) => frame.place(cell)) : [];
  }

  /** Each with its move. */
  get buttons() {
    const { moves } = this.player.spot.scene;
    return offered(moves).flatMap((choice) => (moves[choice].buttons ?? []).map((button) => ({ ...button, choice })));
  }

  /** @returns {Sequence[]} */
  get sequences() {
    const own = this.buttons.filter(({ taps }) => taps.length > 0);
    return own.map(({ choice, taps }) => ({ choice, taps: taps.map((cells) => this.placed(cells)) }));
  }

  /** The moves that the spec gives no taps. */
  guessable() {
    const declared = new Set(this.sequences.map(({ choice }) => choice));
    return this.options((_, choice) => !declared.has(choice));
  }

  /**
   * @param {(direction: number[] | null, choice: number) => boolean} isWanted
   * @returns {Promise<Option[]>}
   */
  async options(isWanted = () => true) {
    const { spot, board } = this.player;
    const { moves } = spot.scene;
    const all = offered(moves).map((choice) => {
      const step = directionOf(moves[choice]);
      return {
        choice,
        direction: step?.[0] === 0 ? [step[2], step[1]] : null,
        isDirected: step !== null,
        named: this.placed(moves[choice].cells),
      };
    });
    const wanted = all.filter(({ direction, choice }) => isWanted(direction, choice));
    const previewed = async (/** @type {(typeof all)[number]} */ option) => {
      const next = wanted.length > MOST_PREVIEWS ? null : await spot.child(option.choice);
      return { ...option, ...(next ? board.changeTo(next.scene.picture) : { from: [], to: [], reached: [] }) };
    };
    return Promise.all(wanted.map(previewed));
  }

  /**
   * @param {number[] | null} cell
   * @param {Option[]} held
   */
  choose(cell, held = []) {
    Object.assign(this, { chosen: cell, tapped: [], typed: "" });
    const grip = cell ? (held.map(gripOf).sort((a, b) => a.length - b.length)[0] ?? [cell]) : [];
    this.player.board.mark(
      grip,
      held.map(({ to }) => to),
    );
  }

  /**
   * A piece that was chosen stays so, for the keys.
   * @param {Option} option
   * @param {number[] | null} cell
   */
  async make(option, cell) {
    const after = cell && carried(option, cell);
    await this.player.make(option.choice);
    if (!after) return;
    this.choose(after);
    this.player.board.mark(option.to, []);
  }

  /** @param {string} key */
  async type(key) {
    const typed = this.typed + key;
    const begun = this.buttons.filter(({ keys }) => keys?.startsWith(typed));
    const meant = begun.find(({ keys }) => keys === typed);
    this.choose(null);
    if (meant) return this.player.make(meant.choice);
    if (begun.length === 0) return this.player.refuse(`No move has the keys ${typed} here.`);
    this.typed = typed;
    this.player.say(`${typed}…`);
  }

  /** @param {number[][]} tapped They go on from a sequence that was begun, or begin one. */
  async tap(tapped) {
    const begun = begunBy(this.sequences, tapped);
    const ended = new Set(begun.flatMap(({ taps, choice }) => (taps.length === tapped.length ? choice : [])));
    const isTakenBack = begunBy(begunBy(this.sequences, tapped.slice(0, 1)), tapped.slice(-1)).length > 0;
    this.choose(null);
    if (ended.size === 1) return this.player.make([...ended][0]);
    if (ended.size > 1) return this.player.say("That could be several moves. Press the button of one.");
    if (begun.length === 0) return isTakenBack ? undefined : this.player.refuse("That move is not legal.");
    this.tapped = tapped;
    const next = new Map(begun.map(({ taps }) => [`${taps[tapped.length]}`, taps[tapped.length]]));
    this.player.board.mark(begun[0].taps.slice(0, tapped.length).flat(), [...next.values()]);
    this.player.say("Now choose one of the marked places.");
  }

  /** @param {number[]} cell */
  async click(cell) {
    if (this.tapped.length > 0 || begunBy(this.sequences, [cell]).length > 0) return this.tap([...this.tapped, cell]);
    const [options, { chosen }] = [await this.guessable(), this];
    const dropped = chosen && droppedAt(heldAt(options, chosen), cell);
    if (dropped) return this.make(dropped, chosen);
    const [meant, held] = [clickedAt(options, cell), heldAt(options, cell)];
    if (meant) return this.make(meant, null);
    this.choose(held.length > 0 ? cell : null, held);
    if (held.length > 0) this.player.say("Now choose where it goes.");
    else this.player.refuse("That does not pick out a move.");
  }

  /**
   * @param {number[]} start
   * @param {number[]} end
   */
  async drag(start, end) {
    const [ends, drag] = [[start, end].map(cellOf), [end[0] - start[0], end[1] - start[1]]];
    if (begunBy(this.sequences, [ends[0]]).some(({ taps }) => taps.length > 1)) return this.tap(ends);
    const options = await this.options();
    const held = heldAt(await this.guessable(), ends[0]);
    const meant =
      draggedBy(
        held.filter(({ direction }) => direction),
        drag,
      ) ?? droppedAt(held, ends[1]);
    if (meant) return this.make(meant, cellOf(start));
    // A swipe may begin anywhere, unless that is on one piece and would move another.
    const swiped = draggedBy(
      options.filter(({ direction }) => direction),
      drag,
    )?.direction;
    const directions = options.flatMap(({ direction }) => (direction ? [String(direction)] : []));
    const hasOneMover = new Set(directions).size === directions.length;
    if (swiped && (hasOneMover || !this.isOnPiece(cellOf(start)))) return this.steer(swiped);
    this.player.refuse("Nothing can move that way.");
  }

  /** @param {number[]} step */
  async steer(step) {
    const [going, { chosen }] = [await this.options((direction) => String(direction) === String(step)), this];
    const own = chosen ? heldAt(going, chosen) : [];
    // If the chosen piece is stuck this way, another must not move in its place.
    const isStuck = chosen && own.length === 0 && heldAt(await this.options(), chosen).length > 0;
    const meant = isStuck ? undefined : shortestOf(own.length > 0 ? own : going);
    if (meant) return this.make(meant, own.length > 0 ? chosen : null);
    this.player.refuse(going.length > 0 && !isStuck ? "Choose a piece first." : "Nothing can move that way.");
  }
}

/** @param {number[]} place */
function cellOf(place) {
  return place.map(Math.floor);
}
