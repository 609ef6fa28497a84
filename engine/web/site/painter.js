// Paints the grids of a level with the symbols of the spec's legend. The level's text is the only copy of them.

import { button, html, tagged } from "../page/dom.js";
import { ARROW_STEPS, resizingGrip } from "./grip.js";
import { isResizable, sizeOf } from "./resizing.js";
import { Stroke } from "./stroke.js";

/**
 * @import { Editor } from "./editor.js"
 * @import { Grid } from "./engine.js"
 */

const MOST_CELLS = 4096;
/** Sets the hues of the classes apart. */
const HUE_STEP = 67;

export class Painter {
  /**
   * @param {HTMLElement} element
   * @param {Editor} editor
   * @param {(grid: Grid, size: number[]) => void} resize
   */
  constructor(element, editor, resize) {
    this.resize = resize;
    this.element = element;
    this.editor = editor;
    /** @type {Grid[]} */
    this.grids = [];
    /** @type {Map<Element, { grid: Grid, line: number, column: number }>} */
    this.cells = new Map();
    /** @type {Map<string, string>} The chosen symbol of each grid, by its name. */
    this.brushes = new Map();
    this.isWriting = false;
    /** Whether the text has changed since the places of the cells were found. */
    this.isStale = false;
    /** @type {{ stroke: Stroke, grid: Grid, pointerId: number } | null} It is written when it ends. */
    this.drawing = null;
    /** @type {Grid[] | null} Those that came during the stroke. */
    this.waiting = null;
    element.addEventListener("pointermove", (event) => this.extend(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"]))
      element.addEventListener(type, ({ pointerId }) => pointerId === this.drawing?.pointerId && this.finish());
    element.addEventListener("keydown", (event) => this.takeKey(event));
  }

  /** Nothing is painted until the next `show`. */
  suspend() {
    this.drawing = null;
    this.waiting = null;
    this.showStaleness(true);
  }

  /** @param {boolean} isStale */
  showStaleness(isStale) {
    this.isStale = isStale;
    this.element.classList.toggle("stale", isStale);
  }

  /** @param {Grid[]} grids */
  show(grids) {
    this.waiting = this.drawing && grids;
    if (this.drawing) return;
    this.showStaleness(false);
    const paintable = grids.filter(({ rows }) => rows.length * (rows[0]?.[1].length ?? 0) <= MOST_CELLS);
    if (JSON.stringify(paintable) !== JSON.stringify(this.grids)) {
      this.grids = paintable;
      this.cells.clear();
      const controls = () => [...this.element.querySelectorAll("button")];
      const focused = controls().findIndex((control) => control.matches(":focus"));
      this.element.replaceChildren(...paintable.flatMap((grid) => [this.palette(grid), this.sheet(grid)]));
      controls()[focused]?.focus({ preventScroll: true });
    }
    for (const cell of this.cells.keys()) this.refresh(cell);
  }

  /** @param {Grid} grid */
  palette(grid) {
    const classesOf = (/** @type {string} */ symbol) =>
      grid.legend
        .filter(([, own]) => own.includes(symbol))
        .map(([name]) => name)
        .join(" + ");
    const symbols = [...new Set(grid.legend.flatMap(([, own]) => own))];
    const swatches = symbols.map((symbol, at) => {
      const choose = () => {
        this.brushes.set(grid.name, symbol);
        showChoice();
        if (document.activeElement === document.body) this.element.focus({ preventScroll: true });
      };
      const title = classesOf(symbol);
      const name = symbols.findIndex((other) => classesOf(other) === title) === at ? title : "";
      return {
        symbol,
        element: button({ title, "data-symbol": symbol }, choose, tinted(html("b", symbol), grid, symbol), name),
      };
    });
    const showChoice = () => {
      for (const { symbol, element } of swatches)
        element.setAttribute("aria-pressed", String(symbol === this.brushOf(grid)));
    };
    showChoice();
    return tagged(
      "div",
      { class: "palette" },
      html("span", `Paint ${grid.name} with`),
      ...swatches.map(({ element }) => element),
    );
  }

  /** @param {Grid} grid */
  brushOf({ name, legend }) {
    const symbols = legend.flatMap(([, own]) => own);
    return symbols.find((symbol) => symbol === this.brushes.get(name)) ?? symbols[0];
  }

  /** @param {Grid} grid */
  sheet(grid) {
    const canvas = this.canvas(grid);
    const resize = (/** @type {number[]} */ size) => !this.isStale && this.resize(grid, size);
    return tagged(
      "div",
      { class: "sheet" },
      canvas,
      isResizable(grid) ? resizingGrip(canvas, sizeOf(grid), resize) : "",
    );
  }

  /** @param {Grid} grid */
  canvas(grid) {
    const title = "The arrow keys choose a cell. Space paints it, as does typing a symbol";
    const canvas = tagged("div", { class: "canvas", tabindex: "0", role: "application", "aria-label": title });
    canvas.addEventListener("keydown", (event) => this.paintByKey(event, canvas, grid));
    canvas.style.setProperty("--columns", String(grid.rows[0]?.[1].length));
    canvas.addEventListener("pointerdown", (event) => this.begin(event, canvas, grid));
    for (const [line, columns] of grid.rows) {
      for (const column of columns) this.cells.set(canvas.appendChild(html("b")), { grid, line, column });
    }
    canvas.firstElementChild?.classList.add("cursor");
    return canvas;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLElement} canvas
   * @param {Grid} grid
   */
  paintByKey(event, canvas, grid) {
    const [cells, size, { key }] = [[...canvas.children], sizeOf(grid), event];
    const at = cells.findIndex((cell) => cell.classList.contains("cursor"));
    const symbols = grid.legend.flatMap(([, own]) => own);
    const symbol = key === " " || key === "Enter" ? this.brushOf(grid) : symbols.find((own) => own === key);
    if (event.ctrlKey || event.metaKey || !(symbol || key in ARROW_STEPS)) return;
    event.preventDefault();
    event.stopPropagation();
    if (symbol) return this.isStale || this.write([cells[at]], symbol);
    const [row, column] = [Math.floor(at / size[1]), at % size[1]].map((own, axis) =>
      Math.max(0, Math.min(own + ARROW_STEPS[key][axis], size[axis] - 1)),
    );
    cells[at].classList.remove("cursor");
    cells[row * size[1] + column].classList.add("cursor");
  }

  /**
   * @param {Element[]} cells
   * @param {string} symbol
   */
  write(cells, symbol) {
    this.isWriting = true;
    this.editor.put(
      cells.flatMap((cell) => this.cells.get(cell) ?? []),
      symbol,
    );
    this.isWriting = false;
    for (const cell of cells) this.refresh(cell);
  }

  /**
   * @param {Element} cell
   * @param {string} [symbol] To show in place of what the text has.
   */
  refresh(cell, symbol) {
    const place = this.cells.get(cell);
    if (!place || !(cell instanceof HTMLElement)) return;
    cell.textContent = symbol ?? this.editor.characters(place.line)[place.column - 1] ?? " ";
    tinted(cell, place.grid, cell.textContent);
  }

  /**
   * @param {PointerEvent} event
   * @param {HTMLElement} canvas
   * @param {Grid} grid
   */
  begin(event, canvas, grid) {
    if (event.button !== 0 || !event.isPrimary || this.isStale) return;
    this.drawing = { stroke: new Stroke(canvas, grid.rows[0][1].length), grid, pointerId: event.pointerId };
    canvas.setPointerCapture(event.pointerId);
    // The canvas would take the focus, and with it the keys of play.
    event.preventDefault();
    this.element.focus({ preventScroll: true });
    this.extend(event);
  }

  /** @param {PointerEvent} event */
  extend(event) {
    if (event.pointerId !== this.drawing?.pointerId) return;
    const { stroke, grid } = this.drawing;
    stroke.extend(event);
    for (const cell of stroke.cells) this.refresh(cell, this.brushOf(grid));
  }

  finish() {
    if (!this.drawing) return;
    const { stroke, grid } = this.drawing;
    this.drawing = null;
    this.write([...stroke.cells], this.brushOf(grid));
    if (this.waiting) this.show(this.waiting);
  }

  /**
   * After a stroke, Undo is the painter's. A key of play hands it back to the board.
   * @param {KeyboardEvent} event
   */
  takeKey(event) {
    const [key, isCommand] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    if (!isCommand && key !== "shift" && key !== "tab") this.element.blur();
    if (!isCommand || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === "y" || event.shiftKey) this.editor.redo();
    else this.editor.undo();
  }
}

/**
 * @param {HTMLElement} element
 * @param {Grid} grid
 * @param {string} symbol
 */
function tinted(element, { legend }, symbol) {
  const kind = legend.findIndex(([, symbols]) => symbols.includes(symbol));
  element.style.background = kind < 0 || symbol === " " ? "" : `hsl(${220 + kind * HUE_STEP} 60% 55% / 40%)`;
  return element;
}
