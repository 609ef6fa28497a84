// What a player needs of a level. A table that `view` has worked out is one, and the engine in a worker is another.

/**
 * @typedef {number[]} Cell A layer, a row and a column.
 *
 * @typedef {object} Shape
 * @property {number[][]} runs The first cell and the length of each run along a row.
 * @property {string} symbol
 * @property {string | null} color
 * @property {string | null} look What is shown in place of the symbol.
 * @property {boolean} isRigid
 * @property {boolean} isScenery
 *
 * @typedef {object} Picture
 * @property {Shape[]} shapes Later ones lie on top. Equal shapes of one level are one object.
 * @property {Shape[]} overlays They have only a look, and may lie outside the corners.
 * @property {string[]} lines
 * @property {Cell[] | null} corners
 * @property {Cell[][]} walls Each is a cell and the step that it bars.
 * @property {boolean} hasBoard
 *
 * @typedef {object} Move A move, or one of several starts.
 * @property {string} label
 * @property {string} cost
 * @property {Cell | null} direction
 * @property {Cell[]} cells Those among its parameters.
 * @property {Button[]} [buttons]
 * @property {{ of: number, label: string, chance: number } | null} [roll] Where it is one way for dice to fall: the number
 * and the label of what the player chooses.
 * @property {Rating} [rating]
 *
 * @typedef {object} Button What the spec says of how a move is made.
 * @property {string | null} text
 * @property {Cell[][]} taps
 * @property {string | null} keys
 * @property {Cell | null} direction
 *
 * @typedef {object} Rating What a table knows of a move beforehand.
 * @property {"best" | "goal" | "dead" | "beyond" | ""} kind
 * @property {string} note
 *
 * @typedef {object} Scene One position.
 * @property {Picture} picture
 * @property {Move[]} moves
 * @property {string | number} key Names its state in the graph.
 * @property {boolean | null} isGoal Null if only a search can tell.
 * @property {string | null} player Who is to move, where the engine takes the other side.
 * @property {string | null} verdict
 * @property {boolean} [isValued] Whether moves gain or roll, so that advice is a choice and not a way.
 * @property {boolean} [isOpening] Whether a start has still to be chosen.
 * @property {number} [position] Its number in a table.
 *
 * @typedef {object} Outlook What lies ahead of a position.
 * @property {"way" | "dead" | "unknown"} kind
 * @property {{ choice: number, cost: string }[]} steps A best way on.
 * @property {(string | number)[]} keys The states along it.
 * @property {string} [beyond] The cost that is left where the steps end, if that is short of a goal.
 * @property {string | null} [verdict]
 *
 * @typedef {object} Level
 * @property {boolean} isKnown Whether advice is at hand, and is shown unasked.
 * @property {() => Promise<Scene>} opening
 * @property {(spot: import("./game.js").Spot, choice: number) => Promise<Scene | null>} after Null where a table ends.
 * @property {(spot: import("./game.js").Spot, milliseconds?: number) => Promise<Outlook>} advise
 * @property {(spot: import("./game.js").Spot, seconds: number, milliseconds?: number) => Promise<number | null>} [choose]
 * The best of the offered moves that is found in about so many seconds. Null if it is stopped, as it is after the milliseconds.
 * @property {() => void} stop Ends the search for advice.
 */

/** @type {Outlook} */
export const DEAD_END = { kind: "dead", steps: [], keys: [] };
/** @type {Outlook} */
export const UNKNOWN = { kind: "unknown", steps: [], keys: [] };

/**
 * The choice of a start. It shows what two of the starts have in common.
 * @param {Move[]} starts
 * @param {Picture[]} pictures
 * @returns {Scene}
 */
export function openingOf(starts, [first, last]) {
  const shapes = first.shapes.filter((shape) => last.shapes.includes(shape));
  const picture = { ...first, shapes, lines: first.lines.filter((line) => last.lines.includes(line)) };
  return { picture, moves: starts, key: "", isGoal: false, player: null, verdict: null, isOpening: true };
}
