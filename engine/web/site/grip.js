// The corner by which a grid is resized: by a drag, or by the arrow keys.

import { tagged } from "../page/dom.js";

/** @type {Record<string, number[]>} Rows down, and columns to the right. */
export const ARROW_STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const MOST_SPAN = 64;

/**
 * @param {HTMLElement} canvas
 * @param {number[]} size Its rows and its columns.
 * @param {(size: number[]) => void} resize
 */
export function resizingGrip(canvas, size, resize) {
  const title = "Resize the level: drag this, or press the arrow keys";
  const grip = tagged("button", { type: "button", class: "grip", title, "aria-label": title });
  const grown = (/** @type {number[]} */ by) =>
    size.map((span, axis) => Math.max(1, Math.min(span + by[axis], Math.max(span, MOST_SPAN))));
  const settle = (/** @type {number[]} */ wanted) => `${wanted}` !== `${size}` && resize(wanted);
  /** @type {((event: PointerEvent) => number[]) | null} Only during a drag. */
  let sizeAt = null;
  const show = (wanted = size, shift = "") => {
    grip.textContent = `${wanted[0]} × ${wanted[1]} ◢`;
    grip.style.translate = shift;
  };
  let start = [0, 0];
  grip.addEventListener("pointerdown", ({ pointerId, clientX, clientY }) => {
    const cell = canvas.getBoundingClientRect().width / size[1];
    start = [clientX, clientY];
    sizeAt = (event) => grown([event.clientY - clientY, event.clientX - clientX].map((by) => Math.round(by / cell)));
    grip.setPointerCapture(pointerId);
  });
  grip.addEventListener("pointermove", (event) => {
    if (sizeAt) show(sizeAt(event), `${event.clientX - start[0]}px ${event.clientY - start[1]}px`);
  });
  grip.addEventListener("pointerup", (event) => sizeAt && settle(sizeAt(event)));
  grip.addEventListener("lostpointercapture", () => {
    sizeAt = null;
    show();
  });
  grip.addEventListener("keydown", (event) => {
    if (!(event.key in ARROW_STEPS)) return;
    event.preventDefault();
    event.stopPropagation();
    settle(grown(ARROW_STEPS[event.key]));
  });
  show();
  return grip;
}
