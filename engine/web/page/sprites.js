// Turns what a spec paints into the things that a board shows, and draws each.

import { svg } from "./dom.js";
import { drawLook, PAINTS, standsAlone, WHITE } from "./looks.js";
import { middleOf } from "./motion.js";
import { outline } from "./outline.js";

/**
 * @import { Cell, Picture, Shape } from "./level.js"
 *
 * @typedef {object} Sprite One thing on the board.
 * @property {"piece" | "wall" | "patch" | "blank"} kind
 * @property {number} x
 * @property {number} y
 * @property {number[][]} cells From `x` and `y`.
 * @property {string} form Equal for sprites of one kind with equal cells.
 * @property {string} symbol
 * @property {string | null} look
 * @property {string} paint
 * @property {boolean} rigid
 * @property {boolean} isScenery
 * @property {boolean} isLettered
 */

/** For pieces that the spec gives no colour. None is red, which specs keep for the piece that matters. */
const SPARE_PAINTS = "#4f86d9 #e0962b #4da35e #8b6cd1 #d46a9c #2aa3b3 #a8794a #8c9b3c #5b63b8 #c2693e".split(" ");
const LONGEST_SYMBOL = 60;

/** Where the cells of a picture lie in the plane. Layers lie side by side, so many in a row. */
export class Frame {
  /** @param {Cell[]} corners */
  constructor([low, high]) {
    this.low = low;
    this.high = high;
    this.layers = high[0] - low[0] + 1;
    this.rows = high[1] - low[1] + 1;
    this.columns = high[2] - low[2] + 1;
    this.across = Math.min(this.layers, Math.ceil(Math.sqrt((this.layers * this.rows) / this.columns)));
    this.width = this.across * (this.columns + 1) - 1;
    this.height = Math.ceil(this.layers / this.across) * (this.rows + 1) - 1;
    /** @type {WeakMap<Shape, Sprite[]>} */
    this.sprites = new WeakMap();
  }

  /**
   * This frame, or a larger one if the corners lie outside it.
   * @param {Cell[]} corners
   */
  holding([low, high]) {
    const wider = [
      this.low.map((own, axis) => Math.min(own, low[axis])),
      this.high.map((own, axis) => Math.max(own, high[axis])),
    ];
    return String(wider) === String([this.low, this.high]) ? this : new Frame(wider);
  }

  /** @param {Cell} cell */
  place(cell) {
    const [layer, row, column] = this.low.map((least, axis) => cell[axis] - least);
    return [
      column + (layer % this.across) * (this.columns + 1),
      row + Math.floor(layer / this.across) * (this.rows + 1),
    ];
  }

  /** @param {Shape} shape */
  cellsOf({ runs }) {
    return runs.flatMap(([layer, row, column, length]) =>
      Array.from({ length }, (_, at) => this.place([layer, row, column + at])),
    );
  }

  /**
   * Scenery is one sprite. Loose cells that change are a sprite each, so that one of them can move.
   * @param {Shape} shape
   * @param {string} paint
   * @param {boolean} isDetailed If not, loose cells are one sprite too, with no symbols.
   */
  spritesOf(shape, paint, isDetailed) {
    const known = this.sprites.get(shape);
    if (known) return known;
    const { isRigid: rigid, isScenery, look } = shape;
    const [symbol, isLettered] = [shape.symbol.slice(0, LONGEST_SYMBOL), isDetailed || rigid];
    const cells = this.cellsOf(shape);
    const kind = kindOf(shape);
    const groups = rigid || isScenery || !isDetailed ? [cells] : cells.map((cell) => [cell]);
    const sprites = groups
      .filter((group) => group.length > 0)
      .map((group) => {
        const [x, y] = group[0];
        const own = group.map((cell) => [cell[0] - x, cell[1] - y]);
        return { kind, x, y, cells: own, form: `${kind} ${own}`, symbol, look, paint, rigid, isScenery, isLettered };
      });
    this.sprites.set(shape, sprites);
    return sprites;
  }
}

/** Gives each symbol that has no colour a paint, and keeps to it. */
export class Palette {
  constructor() {
    /** @type {Map<string, string>} */
    this.spares = new Map();
  }

  /** @param {Picture} picture */
  learn({ shapes }) {
    const unpainted = shapes.filter((shape) => !shape.color && kindOf(shape) === "piece").map((shape) => shape.symbol);
    for (const symbol of unpainted.filter((symbol) => !this.spares.has(symbol)).sort())
      this.spares.set(symbol, this.spares.get(symbol) ?? SPARE_PAINTS[this.spares.size % SPARE_PAINTS.length]);
  }

  /** @param {Shape} shape */
  paintOf(shape) {
    const kind = kindOf(shape);
    if (kind === "wall" && shape.color === "gray") return "";
    return PAINTS[shape.color ?? ""] ?? ((kind === "piece" && this.spares.get(shape.symbol)) || "");
  }
}

/**
 * @param {Shape} shape
 * @returns {Sprite["kind"]}
 */
function kindOf({ symbol, color, isScenery }) {
  if (symbol.trim() === "") return color ? "patch" : "blank";
  if (isScenery) return symbol === "#" || color === "gray" ? "wall" : "patch";
  return symbol === "." && !color ? "patch" : "piece";
}

/** @param {Sprite} sprite */
export function drawSprite({ kind, cells, symbol, look, paint, rigid, isLettered }) {
  const [inset, radius] = { piece: [0.07, 0.2], patch: [0.03, 0.1], wall: [0, 0.12], blank: [-0.01, 0] }[kind];
  const group = svg("g", { class: kind, "data-symbol": symbol }, svg("path", { d: outline(cells, inset, radius) }));
  if (paint) group.style.setProperty("--paint", paint);
  group.classList.toggle("pale", paint === WHITE);
  if (!isLettered || (look === null && (kind === "wall" || (symbol === "." && !paint)))) return group;
  // A full stop, drawn as text, is a speck at the foot of the cell.
  const shown = look ?? (symbol === "." ? "●" : symbol.replaceAll("\n", " "));
  const isOnce = rigid && !shown.includes("\n");
  group.classList.toggle("bare", look !== null && standsAlone(look) && !(isOnce && cells.length > 1));
  group.append(...drawLook(shown, isOnce ? [middleOf(cells)] : cells, paint ? 0.5 : 0.62));
  return group;
}

/**
 * @param {Shape} overlay
 * @param {number[][]} cells
 */
export function drawOverlay({ look, isRigid }, cells) {
  if (!look) return [svg("path", { class: "rim", d: outline(cells, 0.01, 0.16) })];
  return drawLook(look, isRigid && !look.includes("\n") ? [middleOf(cells)] : cells, 0.55);
}

/**
 * The sprites of one list that the other lacks. Scenery is never among them.
 * @param {Sprite[]} sprites
 * @param {Sprite[]} others
 */
export function onlyIn(sprites, others) {
  const name = (/** @type {Sprite} */ { form, x, y, symbol, paint }) => `${form} ${x} ${y} ${symbol} ${paint}`;
  const moving = (/** @type {Sprite[]} */ all) => all.filter((sprite) => !sprite.isScenery);
  const shared = new Set(moving(others).map(name));
  return moving(sprites).filter((sprite) => !shared.has(name(sprite)));
}

/** @param {Sprite[]} sprites */
export const cellsUnder = (sprites) =>
  sprites.flatMap(({ x, y, cells }) => cells.map((cell) => [x + cell[0], y + cell[1]]));
