// Turns a mouse, a wheel or fingers into pans, zooms and taps. Places are in CSS pixels from the element's corner.

/**
 * @typedef {object} Handlers
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, x: number, y: number) => void} zoom
 * @property {(x: number, y: number) => void} tap
 * @property {(x: number, y: number) => void} hover
 */

/** A press that strays less far than this is a tap. */
const TAP_PIXELS = 6;

/**
 * @param {HTMLElement} element
 * @param {Handlers} handlers
 */
export function watchGestures(element, { pan, zoom, tap, hover }) {
  /** @type {Map<number, [number, number]>} */
  const pointers = new Map();
  let strayed = 0;
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    strayed = pointers.size === 0 ? 0 : Infinity;
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  });
  element.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pointers.get(pointerId);
    if (!last) return hover(x, y);
    pointers.set(pointerId, [x, y]);
    strayed += Math.hypot(x - last[0], y - last[1]);
    pan((x - last[0]) / pointers.size, (y - last[1]) / pointers.size);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (!other) return;
    const apart = (/** @type {number[]} */ finger) => Math.hypot(finger[0] - other[0], finger[1] - other[1]) || 1;
    zoom(apart([x, y]) / apart(last), (x + other[0]) / 2, (y + other[1]) / 2);
  });
  element.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && strayed < TAP_PIXELS) tap(event.offsetX, event.offsetY);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad arrives as a wheel with the control key, in small steps.
    zoom(2 ** (-pixels / (event.ctrlKey ? 70 : 300)), event.offsetX, event.offsetY);
  };
  element.addEventListener("wheel", onWheel, { passive: false });
}
