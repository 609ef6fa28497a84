// Which part of a large board is in view. Places are in cells.

import { zoomButtons } from "./dom.js";

/** A board is never drawn as if it were smaller than this, so that two cells do not fill the screen. */
const LEAST_SPAN = 4;
/** A board of up to this many cells along a side can be read whole. */
const READABLE_SPAN = 18;

export class Camera {
  /** @param {SVGSVGElement} element */
  constructor(element) {
    this.element = element;
    this.first = [0, 0];
    this.size = [1, 1];
    this.margin = 0;
    this.middle = [0, 0];
    this.magnification = 1;
    this.buttons = zoomButtons(
      "board",
      (factor) => this.zoom(factor),
      () => this.zoom(0),
    );
    this.buttons.hidden = true;
  }

  get isZoomed() {
    return this.magnification > 1;
  }

  get canZoom() {
    return Math.max(...this.size) > READABLE_SPAN;
  }

  /** The cells in view along each axis. */
  get spans() {
    return this.size.map((span) => (Math.max(span, LEAST_SPAN) + this.margin) / this.magnification);
  }

  /**
   * @param {number[]} first The cell at the top left, and that at the bottom right.
   * @param {number[]} last
   * @param {number} margin
   */
  frame(first, last, margin) {
    Object.assign(this, { first, size: last.map((end, axis) => end + 1 - first[axis]), margin, magnification: 1 });
    this.buttons.hidden = !this.canZoom;
    this.look(first);
  }

  /** @param {number[]} middle */
  look(middle) {
    const { spans, size, first } = this;
    this.middle = middle.map(
      (at, axis) =>
        first[axis] + (this.isZoomed ? Math.max(0, Math.min(at - first[axis], size[axis])) : size[axis] / 2),
    );
    this.element.setAttribute("viewBox", [...this.middle.map((at, axis) => at - spans[axis] / 2), ...spans].join(" "));
  }

  /**
   * @param {number} factor
   * @param {number[]} about The place that stays where it is.
   */
  zoom(factor, about = this.middle) {
    const before = this.magnification;
    this.magnification = Math.max(1, Math.min(before * factor, this.canZoom ? Math.max(...this.size) / 6 : 1));
    this.look(about.map((fixed, axis) => fixed + ((this.middle[axis] - fixed) * before) / this.magnification));
  }

  /** @param {number[]} pixels */
  pan(pixels) {
    const scale = this.element.getScreenCTM()?.a ?? 1;
    this.look(this.middle.map((at, axis) => at - pixels[axis] / scale));
  }

  /** @param {number[] | undefined} cell */
  reveal(cell) {
    if (cell?.some((at, axis) => Math.abs(at + 0.5 - this.middle[axis]) > this.spans[axis] * 0.4)) this.look(cell);
  }

  /**
   * @param {number} x From the element's corner, in pixels.
   * @param {number} y
   */
  placeAt(x, y) {
    const { left, top } = this.element.getBoundingClientRect();
    const point = new DOMPoint(left + x, top + y).matrixTransform(this.element.getScreenCTM()?.inverse());
    return [point.x, point.y];
  }
}
