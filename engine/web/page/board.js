// Draws a position: its shapes as SVG, and its lines as text.

import { byId, html, svg } from "./dom.js";
import { entrance, middleOf, pair } from "./motion.js";
import { outline } from "./outline.js";

/**
 * @import { Level, Shape } from "./level.js"
 *
 * @typedef {object} Sprite One thing on the board.
 * @property {"piece" | "wall" | "patch" | "blank"} kind
 * @property {number} x
 * @property {number} y
 * @property {number[][]} cells From `x` and `y`.
 * @property {string} form Equal for sprites of one kind with equal cells.
 * @property {string} symbol
 * @property {string} paint
 * @property {boolean} rigid
 *
 * @typedef {Map<Sprite, SVGGElement>} Scene
 */

/** @type {Record<string, string>} */
const PAINTS = {
  red: "#e5484d",
  orange: "#ef8a2b",
  yellow: "#dba716",
  green: "#3a9f68",
  cyan: "#21a5b8",
  blue: "#3e7bea",
  purple: "#8e5cd9",
  pink: "#e063a6",
  brown: "#a5713f",
};
/** For pieces that the spec gives no colour. None is red, which specs keep for the piece that matters. */
const SPARE_PAINTS = [
  "#4f86d9",
  "#e0962b",
  "#4da35e",
  "#8b6cd1",
  "#d46a9c",
  "#2aa3b3",
  "#a8794a",
  "#8c9b3c",
  "#5b63b8",
  "#c2693e",
];
/** On a board of more cells than this, symbols and the lines between cells are too small to see. */
const MOST_DETAILED_CELLS = 3000;
/** A board is never drawn as if it were smaller than this, so that two cells do not fill the screen. */
const LEAST_SPAN = 4;

export class Board {
  /** @param {Level} level */
  constructor(level) {
    this.level = level;
    this.element = byId("board", SVGSVGElement);
    this.text = byId("lines", HTMLPreElement);
    this.stack = svg("g", {});
    this.fixed = level.fixedShapes();
    this.movingSymbols = new Set(
      level.data.shapes.filter((shape) => !this.fixed.has(shape)).map((shape) => shape.symbol),
    );
    const [low, high] = level.data.corners ?? [
      [0, 0, 0],
      [0, 0, 0],
    ];
    this.low = low;
    const [layers, rows, columns] = high.map((last, axis) => last - low[axis] + 1);
    /** Layers lie side by side, so many in a row. */
    this.size = { layers, rows, columns, across: Math.min(layers, Math.ceil(Math.sqrt((layers * rows) / columns))) };
    this.isDetailed = layers * rows * columns <= MOST_DETAILED_CELLS;
    this.goesByForm = level.data.hasTwins && level.data.shapes.some((shape) => shape.rigid && !isOneCell(shape));
    const unpainted = level.data.shapes.filter((shape) => !shape.color && this.kindOf(shape) === "piece");
    this.families = [...new Set(unpainted.map((shape) => this.familyOf(shape)))].sort();
    /** @type {Map<Shape, Sprite[]>} */
    this.sprites = new Map();
    /** @type {Scene} */
    this.scene = new Map();
    /** @type {string[]} */
    this.lines = [];
    this.state = -1;
    if (level.data.corners) this.drawGround();
    this.sizeText();
  }

  /** @param {number[]} cell A layer, a row and a column. */
  place(cell) {
    const [layer, row, column] = this.low.map((least, axis) => cell[axis] - least);
    const { rows, columns, across } = this.size;
    return [column + (layer % across) * (columns + 1), row + Math.floor(layer / across) * (rows + 1)];
  }

  drawGround() {
    const { layers, rows, columns, across } = this.size;
    for (let layer = 0; layer < layers; layer++) {
      const [x, y] = this.place([this.low[0] + layer, this.low[1], this.low[2]]);
      this.element.append(svg("rect", { class: "floor", x, y, width: columns, height: rows, rx: 0.16 }));
      const down = Array.from({ length: columns - 1 }, (_, at) => `M${x + at + 1} ${y}v${rows}`);
      const along = Array.from({ length: rows - 1 }, (_, at) => `M${x} ${y + at + 1}h${columns}`);
      if (this.isDetailed) this.element.append(svg("path", { class: "gap", d: down.join("") + along.join("") }));
      const caption = { class: "caption", x: x + columns / 2, y: y - 0.4, "font-size": 0.42 };
      if (layers > 1) this.element.append(svg("text", caption, `layer ${this.low[0] + layer}`));
    }
    const fences = this.level.data.walls.map((wall) => {
      const [[x, y], side] = [this.place(wall), wall[3]];
      return `M${x + Number(side === 3)} ${y + Number(side === 1)}${side < 2 ? "h" : "v"}1`;
    });
    this.element.append(this.stack, svg("path", { class: "fence", d: fences.join("") }));
    const [width, height] = [across * (columns + 1) - 1, Math.ceil(layers / across) * (rows + 1) - 1];
    const [wide, tall] = [width, height].map((span) => Math.max(span, LEAST_SPAN) + (layers > 1 ? 1.4 : 0.2));
    this.element.setAttribute("viewBox", `${(width - wide) / 2} ${(height - tall) / 2} ${wide} ${tall}`);
  }

  sizeText() {
    let [columns, rows] = [1, 1];
    for (let state = 0; state < this.level.count; state++) {
      const lines = this.level.lines(state);
      columns = lines.reduce((most, line) => Math.max(most, line.length), columns);
      rows = Math.max(rows, lines.length);
    }
    this.text.style.setProperty("--columns", String(columns));
    this.text.style.setProperty("--rows", String(rows));
  }

  /**
   * Scenery is one sprite. Loose cells that change are a sprite each, so that one of them can move.
   * @param {Shape} shape
   */
  spritesOf(shape) {
    const known = this.sprites.get(shape);
    if (known) return known;
    const { symbol, color, rigid } = shape;
    const cells = shape.runs.flatMap(([layer, row, column, length]) =>
      Array.from({ length }, (_, at) => this.place([layer, row, column + at])),
    );
    const [kind, isFixed] = [this.kindOf(shape), this.fixed.has(shape)];
    const spare =
      kind === "piece" && !color ? SPARE_PAINTS[this.families.indexOf(this.familyOf(shape)) % SPARE_PAINTS.length] : "";
    const groups = rigid || isFixed || cells.length > MOST_DETAILED_CELLS ? [cells] : cells.map((cell) => [cell]);
    const sprites = groups.map((group) => {
      const [x, y] = group[0];
      const own = group.map((cell) => [cell[0] - x, cell[1] - y]);
      return { kind, x, y, cells: own, form: `${kind} ${own}`, symbol, paint: PAINTS[color ?? ""] ?? spare, rigid };
    });
    this.sprites.set(shape, sprites);
    return sprites;
  }

  /**
   * Pieces of one family share a spare paint. Interchangeable ones may swap symbols, so they go by their cells.
   * @param {Shape} shape
   */
  familyOf({ symbol, runs, rigid }) {
    const form = runs.map((run) => run.map((number, at) => (at < 3 ? number - runs[0][at] : number)));
    return this.goesByForm && rigid ? String(form) : symbol;
  }

  /**
   * @param {Shape} shape
   * @returns {Sprite["kind"]}
   */
  kindOf(shape) {
    const { symbol, color, rigid } = shape;
    if (symbol.trim() === "") return color ? "patch" : "blank";
    if (!this.fixed.has(shape)) return symbol === "." && !color ? "patch" : "piece";
    if (symbol === "#" || color === "gray") return "wall";
    // A piece that happens never to move is still a piece.
    return rigid && (color || !isOneCell(shape) || this.movingSymbols.has(symbol)) ? "piece" : "patch";
  }

  /** @param {Sprite} sprite */
  draw({ kind, cells, symbol, paint, rigid }) {
    const [inset, radius] = { piece: [0.07, 0.2], patch: [0.03, 0.1], wall: [0, 0.12], blank: [-0.01, 0] }[kind];
    const group = svg("g", { class: kind }, svg("path", { d: outline(cells, this.isDetailed ? inset : 0, radius) }));
    if (paint) group.style.setProperty("--paint", paint);
    if (kind === "wall" || !this.isDetailed || (symbol === "." && !paint)) return group;
    const size = Math.min(0.5, 1.1 / [...symbol].length);
    for (const [x, y] of symbol.trim() === "" ? [] : rigid ? [middleOf(cells)] : cells) {
      // A full stop, drawn as text, is a speck at the foot of the cell.
      group.append(svg("text", { x: x + 0.5, y: y + 0.5, "font-size": size }, symbol === "." ? "●" : symbol));
    }
    return group;
  }

  /**
   * @param {number} state
   * @param {number} pace How many milliseconds the change takes.
   */
  show(state, pace) {
    if (state === this.state) return;
    const isStep = this.level.targets[this.state]?.includes(state) || this.level.targets[state].includes(this.state);
    this.state = state;
    this.showLines(this.level.lines(state), isStep);
    const sprites = [...new Set(this.level.shapes(state))].flatMap((shape) => this.spritesOf(shape));
    const before = this.scene;
    const origins = pair([...before.keys()], sprites);
    this.element.style.setProperty("--pace", `${pace}ms`);
    this.scene = new Map();
    for (const sprite of sprites) {
      const origin = origins.get(sprite);
      const isAlike = origin?.form === sprite.form && origin.symbol === sprite.symbol && origin.paint === sprite.paint;
      const element = (isAlike && before.get(origin)) || this.draw(sprite);
      if (isAlike) before.delete(origin);
      else if (pace > 0 && before.size > 0)
        element.animate(entrance(origin, sprite), { duration: pace, easing: "ease-in-out" });
      if (origin !== sprite) element.style.transform = `translate(${sprite.x}px, ${sprite.y}px)`;
      this.scene.set(sprite, element);
    }
    for (const element of before.values()) element.remove();
    this.restack();
  }

  /** Moves as few elements as it can, since one that is moved in the document loses its transition. */
  restack() {
    let next = this.stack.firstChild;
    for (const element of this.scene.values()) {
      if (element === next) next = element.nextSibling;
      else this.stack.insertBefore(element, next);
    }
  }

  /**
   * @param {string[]} lines
   * @param {boolean} marksChanges
   */
  showLines(lines, marksChanges) {
    const marked = lines.map((line, row) => {
      const [now, before] = [[...line], [...((marksChanges ? this.lines[row] : null) ?? line)]];
      let [from, to] = [0, now.length];
      while (from < to && now[from] === before[from]) from++;
      while (from < to && now[to - 1] === before[before.length - now.length + to - 1]) to--;
      const [head, changed, tail] = [now.slice(0, from), now.slice(from, to), now.slice(to)].map((part) =>
        part.join(""),
      );
      return html("span", head, changed && html("mark", changed), `${tail}\n`);
    });
    this.text.replaceChildren(...marked);
    this.lines = lines;
  }
}

/** @param {Shape} shape */
function isOneCell({ runs }) {
  return runs.length === 1 && runs[0][3] === 1;
}
