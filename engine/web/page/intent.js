// Which move a click, a drag or a direction means. Where the spec does not say, it goes by what each move changes in the
// picture, and only if no other move could be meant. A cell here is an x and a y.

/**
 * @typedef {object} Option One legal move.
 * @property {number} choice
 * @property {number[] | null} direction In the plane.
 * @property {boolean} isDirected Whether it has a direction, if only from one layer to another.
 * @property {number[][]} named The cells among its parameters.
 * @property {number[][]} from The cells of what it moves or takes away.
 * @property {number[][]} to The cells of what it brings.
 * @property {number[][]} reached Those of them that the same piece did not cover before.
 *
 * @typedef {{ choice: number, taps: number[][][] }} Sequence Taps that the spec gives a move.
 */

/** The cosine of the widest angle between a drag and the move that it means. */
const LEAST_AGREEMENT = 0.6;

/** @type {(cells: number[][], cell: number[]) => boolean} */
const holds = (cells, [x, y]) => cells.some((cell) => cell[0] === x && cell[1] === y);

/** @type {(option: Option) => number[][]} What one takes hold of to make the move. */
export const gripOf = ({ named, from }) => (named.length > 0 ? named : from);

/** @type {(cells: number[][]) => number[]} */
const centreOf = (cells) => [0, 1].map((axis) => cells.reduce((sum, cell) => sum + cell[axis], 0) / cells.length);

/** @type {(option: Option) => number[]} */
function shiftOf({ from, to, direction }) {
  if (from.length === 0 || to.length === 0) return direction ?? [0, 0];
  const [before, after] = [centreOf(from), centreOf(to)];
  return [after[0] - before[0], after[1] - before[1]];
}

/**
 * All that share the least measure.
 * @param {Option[]} options
 * @param {(option: Option) => number} measure
 */
function least(options, measure) {
  const lowest = Math.min(...options.map(measure));
  return options.filter((option) => measure(option) === lowest && lowest < Infinity);
}

/**
 * Those that these taps begin, or complete.
 * @param {Sequence[]} sequences
 * @param {number[][]} tapped
 */
export const begunBy = (sequences, tapped) =>
  sequences.filter(({ taps }) => tapped.every((cell, at) => at < taps.length && holds(taps[at], cell)));

/**
 * The moves of what stands on a cell.
 * @param {Option[]} options
 * @param {number[]} cell
 */
export const heldAt = (options, cell) => options.filter((option) => holds(gripOf(option), cell));

/**
 * Of the moves of one piece, the one that puts it on a cell. Of several that go one way, that is the shortest.
 * @param {Option[]} held
 * @param {number[]} cell
 * @returns {Option | undefined}
 */
export function droppedAt(held, cell) {
  const arriving = held.filter((option) => holds(option.reached, cell) && !holds(option.named, cell));
  const goOneWay = arriving.every(({ direction }) => direction && `${direction}` === `${arriving[0].direction}`);
  return arriving.length === 1 || goOneWay ? least(arriving, (option) => Math.hypot(...shiftOf(option)))[0] : undefined;
}

/**
 * The move that one click makes: the only one that names the cell, or else the only one that brings something there.
 * A click on a piece never moves it, since a second click, meant for its place, would then move it back.
 * @param {Option[]} options
 * @param {number[]} cell
 * @returns {Option | undefined}
 */
export function clickedAt(options, cell) {
  const naming = options.filter(({ named }) => holds(named, cell));
  if (naming.length > 0) return naming.length === 1 && !naming[0].isDirected ? naming[0] : undefined;
  const touching = options.filter(({ from, to }) => holds(from, cell) || holds(to, cell));
  return touching.length === 1 && touching[0].isDirected && holds(touching[0].reached, cell) ? touching[0] : undefined;
}

/**
 * The move that goes most nearly as a drag does.
 * @param {Option[]} held
 * @param {number[]} drag
 */
export function draggedBy(held, drag) {
  const agreement = (/** @type {Option} */ option) => {
    const [x, y] = option.direction ?? shiftOf(option);
    return (x * drag[0] + y * drag[1]) / (Math.hypot(x, y) * Math.hypot(...drag)) || 0;
  };
  const along = least(
    held.filter((option) => agreement(option) >= LEAST_AGREEMENT),
    (option) => -agreement(option),
  );
  return least(along, (option) => Math.hypot(...shiftOf(option).map((by, axis) => by - drag[axis])))[0];
}

/**
 * The shortest of the moves that go one way, if they are all of one piece.
 * @param {Option[]} going
 */
export function shortestOf(going) {
  const isOnePiece = going.every(
    (option) => going.length === 1 || gripOf(option).some((cell) => holds(gripOf(going[0]), cell)),
  );
  return isOnePiece ? least(going, (option) => Math.hypot(...shiftOf(option)))[0] : undefined;
}

/**
 * Where a cell of a piece is after the piece's move.
 * @param {Option} option
 * @param {number[]} cell
 */
export function carried({ direction, to }, cell) {
  const [x, y] = cell.map((at, axis) => at + (direction?.[axis] ?? 0));
  const away = (/** @type {number[]} */ other) => Math.hypot(other[0] - x, other[1] - y);
  return direction && to.length > 0 ? to.reduce((near, other) => (away(other) < away(near) ? other : near)) : null;
}
