// The text of a level with a grid of another size. Only the engine knows which of its numbers are sizes, so this gives
// the texts that may be right, and the engine's reading of them decides.

/** @import { Grid } from "./engine.js" */

/** So many of the numbers before a grid may be its sizes. */
const NUMBERS_TRIED = 4;

/** @type {(grid: Grid) => number[]} Its rows and its columns. */
export const sizeOf = ({ rows }) => [rows.length, rows[0]?.[1].length ?? 0];

/** @type {(grid: Grid) => boolean} Whether its text is just its rows, one below another. */
export const isResizable = ({ rows }) =>
  rows.every(([line, columns], row) => line === rows[0][0] + row && columns.every((column, at) => column === at + 1));

/** @type {(rows: string[][]) => string[][]} */
const transposed = (rows) => rows[0].map((_, column) => rows.map((row) => row[column]));

/** @param {string[][]} rows */
function commonestInside(rows) {
  const inner = rows.slice(1, -1).flatMap((row) => row.slice(1, -1));
  const counts = new Map();
  for (const symbol of inner.length > 0 ? inner : rows.flat()) counts.set(symbol, (counts.get(symbol) ?? 0) + 1);
  return [...counts].reduce((most, other) => (other[1] > most[1] ? other : most))[0];
}

/**
 * Rows come and go just before the last, so a border stays whole. A wall that runs into the last row is carried on.
 * @param {string[][]} rows
 * @param {number} count
 * @param {string} floor
 */
function withRows(rows, count, floor) {
  const [kept, last] = [rows.slice(0, -1).slice(0, count - 1), rows[rows.length - 1]];
  const added = last.map((symbol, at) => (symbol === kept.at(-1)?.[at] ? symbol : floor));
  return [...kept, ...Array(count - 1 - kept.length).fill(added), last];
}

/**
 * @param {string[]} lines
 * @param {Grid[]} grids Of one size, in the order of the text.
 * @param {number[]} size
 */
function withGridsResized(lines, grids, [rows, columns]) {
  const result = [...lines];
  for (const grid of [...grids].reverse()) {
    const [first, [height, width]] = [grid.rows[0][0] - 1, sizeOf(grid)];
    const cells = lines
      .slice(first, first + height)
      .map((line) => Array.from({ length: width }, (_, at) => [...line][at] ?? " "));
    const floor = commonestInside(cells);
    const resized = transposed(withRows(transposed(withRows(cells, rows, floor)), columns, floor));
    result.splice(first, height, ...resized.map((row) => row.join("")));
  }
  return result;
}

/**
 * First with no number changed, then with each two that were its sizes, and then as a square with one.
 * @param {string} text
 * @param {Grid[]} grids Those of the case that are as large as the one that is resized.
 * @param {number[]} wanted
 * @returns {{ text: string, size: number[] }[]}
 */
export function resizings(text, grids, wanted) {
  const [lines, old, first] = [text.split("\n"), sizeOf(grids[0]), grids[0].rows[0][0] - 1];
  const head = lines.slice(0, first).join("\n");
  const numbers = [...head.matchAll(/\d+/g)].slice(-NUMBERS_TRIED);
  const [asRows, asColumns] = old.map((size) =>
    numbers.flatMap((found) => (Number(found[0]) === size ? found.index : [])),
  );
  const side = wanted[wanted[0] === old[0] ? 1 : 0];
  const rewritten = (/** @type {number[]} */ places, /** @type {number[]} */ size) => {
    const own = head.replace(/\d+/g, (number, at) => String(size[places.indexOf(at)] ?? number));
    return {
      size,
      text: [...(first > 0 ? [own] : []), ...withGridsResized(lines, grids, size).slice(first)].join("\n"),
    };
  };
  return [
    rewritten([], wanted),
    ...asRows.flatMap((row) => asColumns.flatMap((column) => (row === column ? [] : rewritten([row, column], wanted)))),
    ...(old[0] === old[1] ? asRows.map((place) => rewritten([place], [side, side])) : []),
  ];
}
