// The cells of a grid that a pointer passes over between its press and its release.

export class Stroke {
  /**
   * @param {HTMLElement} canvas Its children are the cells, row by row.
   * @param {number} columns
   */
  constructor(canvas, columns) {
    this.canvas = canvas;
    this.columns = columns;
    this.rows = canvas.children.length / columns;
    /** Measured once, so that the stroke keeps its course if the page moves under it. */
    this.box = canvas.getBoundingClientRect();
    /** @type {number[] | null} A column and a row, which may lie outside the grid. */
    this.last = null;
    /** @type {Set<Element>} */
    this.cells = new Set();
  }

  /**
   * A quick pointer reports few places, so the line between them is filled in.
   * @param {PointerEvent} event
   */
  extend({ clientX, clientY }) {
    const { left, top, width, height } = this.box;
    const to = [((clientX - left) / width) * this.columns, ((clientY - top) / height) * this.rows].map(Math.floor);
    const from = this.last ?? to;
    const steps = Math.max(1, Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]));
    for (let step = 1; step <= steps; step++)
      this.add(from.map((start, axis) => Math.round(start + ((to[axis] - start) * step) / steps)));
    this.last = to;
  }

  /** @param {number[]} cell */
  add([column, row]) {
    if (column >= 0 && column < this.columns && row >= 0 && row < this.rows)
      this.cells.add(this.canvas.children[row * this.columns + column]);
  }
}
