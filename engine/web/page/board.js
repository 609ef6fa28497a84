// Draws a position: its shapes as SVG, and its lines as text.

import { Camera } from "./camera.js";
import { html, svg, tagged } from "./dom.js";
import { entrance, pair } from "./motion.js";
import { outline } from "./outline.js";
import { cellsUnder, drawOverlay, drawSprite, Frame, onlyIn, Palette } from "./sprites.js";

/**
 * @import { Picture } from "./level.js"
 * @import { Sprite } from "./sprites.js"
 */

/** More cells than this are not drawn, since that would freeze the page. */
const MOST_CELLS = 1_500_000;
const MOST_SHAPES = 20_000;
const MOST_DETAILED_CELLS = 12_000;
/** Past this many cells along a side, the lines between them would hide the floor. */
const MOST_RULED_SPAN = 150;
const MOST_LINES = 400;
const LONGEST_LINE = 2000;

export class Board {
  constructor() {
    this.picture = svg("svg", { id: "board", role: "img", tabindex: 0, "aria-label": "The position" });
    this.text = tagged("pre", { id: "lines" });
    this.camera = new Camera(this.picture);
    this.element = tagged("div", { class: "stage" }, this.picture, this.text, this.camera.buttons);
    this.stack = svg("g", {});
    this.overlays = svg("g", { class: "overlays" });
    this.marks = svg("g", { class: "marks" });
    this.palette = new Palette();
    /** @type {Frame | null} */
    this.frame = null;
    /** @type {Map<Sprite, SVGGElement>} */
    this.scene = new Map();
    /** @type {string[]} */
    this.lines = [];
    this.textSize = [1, 1];
  }

  /**
   * @param {Frame} frame
   * @param {Picture} picture
   */
  drawGround(frame, { walls, hasBoard, overlays }) {
    const { layers, rows, columns, low } = frame;
    this.picture.replaceChildren();
    for (let layer = 0; layer < layers; layer++) {
      const [x, y] = frame.place([low[0] + layer, low[1], low[2]]);
      this.picture.append(
        svg("rect", { class: hasBoard ? "floor" : "backdrop", x, y, width: columns, height: rows, rx: 0.16 }),
      );
      const caption = { class: "caption", x: x + columns / 2, y: y - 0.4, "font-size": 0.42 };
      if (layers > 1) this.picture.append(svg("text", caption, `layer ${low[0] + layer}`));
      if (!hasBoard || Math.max(rows, columns) > MOST_RULED_SPAN) continue;
      const down = Array.from({ length: columns - 1 }, (_, at) => `M${x + at + 1} ${y}v${rows}`);
      const along = Array.from({ length: rows - 1 }, (_, at) => `M${x} ${y + at + 1}h${columns}`);
      this.picture.append(svg("path", { class: "gap", d: down.join("") + along.join("") }));
    }
    const fences = walls.map(([cell, [, down, right]]) => {
      const [x, y] = frame.place(cell);
      return `M${x + Number(right > 0)} ${y + Number(down > 0)}${down ? "h" : "v"}1`;
    });
    this.picture.append(this.stack, svg("path", { class: "fence", d: fences.join("") }), this.overlays, this.marks);
    const cells = [[0, 0], [frame.width - 1, frame.height - 1], ...overlays.flatMap((shape) => frame.cellsOf(shape))];
    const [first, last] = [Math.min, Math.max].map((pick) =>
      cells.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])]),
    );
    this.camera.frame(first, last, layers > 1 ? 1.4 : 0.2);
  }

  /** @param {Picture} picture */
  spritesOf(picture) {
    const { frame, palette } = this;
    palette.learn(picture);
    const isDetailed = paintedCells(picture) <= MOST_DETAILED_CELLS;
    return [...new Set(picture.shapes)].flatMap(
      (shape) => frame?.spritesOf(shape, palette.paintOf(shape), isDetailed) ?? [],
    );
  }

  /**
   * The cells that a change to this picture would leave, those that it would come to, and of the latter those that a
   * piece does not merely slide along.
   * @param {Picture} picture
   */
  changeTo(picture) {
    const [before, after] = [[...this.scene.keys()], isTooLarge(picture) ? [] : this.spritesOf(picture)];
    const [gone, come] = [onlyIn(before, after), onlyIn(after, before)];
    const named = (/** @type {Sprite} */ sprite) => cellsUnder([sprite]).map((cell) => `${sprite.symbol} ${cell}`);
    const kept = new Set(gone.flatMap(named));
    const reached = come.flatMap((sprite) =>
      cellsUnder([sprite]).filter((cell) => !kept.has(`${sprite.symbol} ${cell}`)),
    );
    return { from: cellsUnder(gone), to: cellsUnder(come), reached };
  }

  /**
   * @param {Picture} picture
   * @param {number} pace How many milliseconds the change takes.
   */
  show(picture, pace) {
    const lines = picture.lines.slice(0, MOST_LINES).map((line) => line.slice(0, LONGEST_LINE));
    if (isTooLarge(picture)) return this.showLines(["This board is too large to draw.", ...lines], false);
    this.showLines(lines, pace > 0);
    const frame = picture.corners ? (this.frame?.holding(picture.corners) ?? new Frame(picture.corners)) : this.frame;
    if (frame && frame !== this.frame) {
      this.frame = frame;
      this.scene.clear();
      this.stack.replaceChildren();
      this.drawGround(frame, picture);
    }
    if (this.camera.isZoomed) this.camera.reveal(this.changeTo(picture).to[0]);
    this.showSprites(this.spritesOf(picture), pace);
    if (frame)
      this.overlays.replaceChildren(...picture.overlays.flatMap((own) => drawOverlay(own, frame.cellsOf(own))));
  }

  /**
   * @param {Sprite[]} sprites
   * @param {number} pace
   */
  showSprites(sprites, pace) {
    const before = this.scene;
    const origins = pair([...before.keys()], sprites);
    this.picture.style.setProperty("--pace", `${pace}ms`);
    this.scene = new Map();
    for (const sprite of sprites) {
      const origin = origins.get(sprite);
      const isAlike =
        origin?.form === sprite.form &&
        origin.symbol === sprite.symbol &&
        origin.paint === sprite.paint &&
        origin.look === sprite.look;
      const element = (isAlike && before.get(origin)) || drawSprite(sprite);
      if (isAlike) before.delete(origin);
      else if (pace > 0 && before.size > 0)
        element.animate(entrance(origin, sprite), { duration: pace, easing: "ease-in-out" });
      if (origin !== sprite) element.style.transform = `translate(${sprite.x}px, ${sprite.y}px)`;
      this.scene.set(sprite, element);
    }
    for (const element of before.values()) element.remove();
    this.restack();
  }

  /**
   * Outlines the cells of a chosen piece, and each place that it can go to.
   * @param {number[][]} chosen
   * @param {number[][][]} places
   */
  mark(chosen, places) {
    const traced = (/** @type {number[][]} */ cells, /** @type {string} */ kind) =>
      svg("path", { class: kind, d: outline(cells, 0.05, 0.2) });
    this.marks.replaceChildren(...places.map((cells) => traced(cells, "place")), traced(chosen, "chosen"));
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
    // The text keeps the largest size that it has had, so that nothing jumps between moves.
    const size = [Math.max(0, ...lines.map((line) => line.length)), lines.length];
    this.textSize = this.textSize.map((most, axis) => Math.max(most, size[axis]));
    this.text.style.setProperty("--columns", String(this.textSize[0]));
    this.text.style.setProperty("--rows", String(this.textSize[1]));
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

/** @param {Picture} picture */
function paintedCells({ shapes }) {
  return shapes.reduce((sum, { runs }) => runs.reduce((cells, run) => cells + run[3], sum), 0);
}

/** @param {Picture} picture */
function isTooLarge(picture) {
  const [layers, rows, columns] = picture.corners?.[1].map(
    (last, axis) => last - (picture.corners?.[0][axis] ?? 0) + 1,
  ) ?? [0, 0, 0];
  const cells = Math.max(layers * rows * columns, paintedCells(picture) / 2);
  const hasManyOverlays = paintedCells({ ...picture, shapes: picture.overlays }) > MOST_DETAILED_CELLS;
  return hasManyOverlays || cells > MOST_CELLS || Math.max(picture.shapes.length, 10 * layers) > MOST_SHAPES;
}
