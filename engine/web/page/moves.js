// Moves as a player meets them: their names, their order, and their dice.

/** @import { Move } from "./level.js" */

/** Up, down, left and right, each with its letter in a label, and the labels that say no more than that. */
const WAYS = [
  { arrow: "↑", letter: "U", step: "0,-1,0", labels: /^(u|up|north)$/i },
  { arrow: "↓", letter: "D", step: "0,1,0", labels: /^(d|down|south)$/i },
  { arrow: "←", letter: "L", step: "0,0,-1", labels: /^(l|left|west)$/i },
  { arrow: "→", letter: "R", step: "0,0,1", labels: /^(r|right|east)$/i },
];
const BY_NAME = new Intl.Collator("en", { numeric: true });

/** @param {Move} move */
export const directionOf = ({ buttons, direction }) => buttons?.find((own) => own.direction)?.direction ?? direction;

/** @type {(move: Move) => string} It does not give away the dice. */
export const labelOf = ({ roll, label }) => roll?.label ?? label;

/** @param {Move} move */
const plainWayOf = ({ direction, label }) =>
  WAYS.find(({ step, labels }) => step === `${direction}` && labels.test(label));

/**
 * The label with an arrow for the letter of its direction, unless that is part of a word.
 * @param {Move} move
 */
function withArrow(move) {
  const way = move.roll ? undefined : WAYS.find(({ step }) => step === `${move.direction}`);
  return way
    ? move.label.replace(new RegExp(`(?<!\\p{L}{2})${way.letter}(?=\\P{L}*$)`, "u"), way.arrow)
    : labelOf(move);
}

/** @type {(move: Move) => string} */
export const nameOf = (move) =>
  move.buttons?.find(({ text }) => text)?.text ?? plainWayOf(move)?.arrow ?? withArrow(move);

/**
 * Where the moves are only steps, each of the four arrows with the index of its move, or -1. Otherwise null.
 * @param {Move[]} moves
 */
export function padOf(moves) {
  const pad = WAYS.map((way) => ({ ...way, choice: moves.findIndex((move) => plainWayOf(move) === way) }));
  const steps = pad.filter(({ choice }) => choice >= 0).length;
  return steps > 0 && steps === moves.length && !moves.some(({ roll }) => roll) ? pad : null;
}

/**
 * The index of each move that a player can choose. The first outcome of a roll stands for them all.
 * @param {Move[]} moves
 */
export const offered = (moves) =>
  moves.flatMap(({ roll }, at) => (roll && moves[at - 1]?.roll?.of === roll.of ? [] : at));

/**
 * The same, in an order that does not depend on the position.
 * @param {Move[]} moves
 */
export function inOrder(moves) {
  const rank = (/** @type {number} */ at) => [...WAYS, undefined].indexOf(plainWayOf(moves[at]));
  return offered(moves).sort((a, b) => rank(a) - rank(b) || BY_NAME.compare(labelOf(moves[a]), labelOf(moves[b])));
}

/**
 * How an offered move turns out.
 * @param {Move[]} moves
 * @param {number} choice
 */
export function thrown(moves, choice) {
  const { roll } = moves[choice];
  let [at, left] = [choice, Math.random() - (roll?.chance ?? 1)];
  while (left >= 0 && moves[at + 1]?.roll?.of === roll?.of) left -= moves[++at].roll?.chance ?? 1;
  return at;
}
