// What a cell shows: some text, an emoji or a sprite of pixels.

import { svg } from "./dom.js";

export const WHITE = "#fbfbf8";
/** @type {Record<string, string>} */
export const PAINTS = {
  red: "#e5484d",
  orange: "#ef8a2b",
  yellow: "#dbb216",
  green: "#3a9f68",
  cyan: "#21a5b8",
  blue: "#3e7bea",
  purple: "#8e5cd9",
  pink: "#e063a6",
  brown: "#a5713f",
  gray: "#7b8494",
  white: WHITE,
};
const OWN_PAINT = "var(--paint, var(--wall))";
/** @type {Record<string, string>} As `check/drawing.rs` lists them. */
const PIXEL_PAINTS = {
  ...Object.fromEntries(Object.values(PAINTS).map((paint, at) => ["roygcbpinaw"[at], paint])),
  k: "#22252b",
  "#": OWN_PAINT,
  "+": `color-mix(in srgb, ${OWN_PAINT} 60%, white)`,
  "-": `color-mix(in srgb, ${OWN_PAINT} 65%, black)`,
};
const MOST_PIXELS_ACROSS = 16;
const LONGEST_TEXT = 60;
const EMOJI = /^(\p{Emoji_Presentation}|\p{Emoji}\uFE0F)\S*$/u;

/** @type {(look: string) => boolean} Whether it needs no tile under it. */
export const standsAlone = (look) => look.includes("\n") || EMOJI.test(look);

/**
 * @param {string} look
 * @param {number[][]} cells
 */
function drawPixels(look, cells) {
  const rows = look.split("\n", MOST_PIXELS_ACROSS).map((row) => row.slice(0, MOST_PIXELS_ACROSS));
  const width = Math.max(...rows.map((row) => row.length));
  const side = Math.max(width, rows.length);
  return Object.entries(PIXEL_PAINTS).flatMap(([letter, paint]) => {
    const pixels = rows.flatMap((row, y) => [...row].flatMap((own, x) => (own === letter ? [[x, y]] : [])));
    const [left, top] = [(side - width) / 2, (side - rows.length) / 2];
    const d = cells.flatMap(([x, y]) =>
      pixels.map(([dx, dy]) => `M${x * side + left + dx} ${y * side + top + dy}h1v1h-1z`),
    );
    const path = svg("path", { class: "pixels", d: d.join(""), transform: `scale(${1 / side})` });
    path.style.fill = paint;
    return pixels.length > 0 ? path : [];
  });
}

/**
 * @param {string} look
 * @param {number[][]} cells
 * @param {number} largest The size of one letter.
 * @returns {SVGElement[]}
 */
export function drawLook(look, cells, largest) {
  if (look.includes("\n")) return drawPixels(look, cells);
  const text = look.slice(0, LONGEST_TEXT);
  const size = EMOJI.test(text) ? 0.76 : Math.min(largest, 1.1 / [...text].length);
  // Browsers draw emoji badly at a fraction of a pixel, however much that is scaled up after.
  const place = (/** @type {number[]} */ [x, y]) => `translate(${x + 0.5} ${y + 0.5}) scale(${size / 32})`;
  return text.trim() === "" ? [] : cells.map((cell) => svg("text", { transform: place(cell), "font-size": 32 }, text));
}
