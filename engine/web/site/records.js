// What counts as a record, and how one is carried over from another export of the game.

import { checksum } from "./progress.js";

/**
 * @import { Spot } from "../page/game.js"
 * @import { Progress } from "./progress.js"
 */

/** Where the spec maximizes or minimizes, only a search can tell a win. */
const JUDGING_MILLISECONDS = 6000;

/** What only changes how a level is shown, and so takes away no record. */
const TRIMMINGS = ["look", "overlays", "buttons", "roll"];

/** @param {Spot} root */
const lookOf = ({ scene }) =>
  checksum(
    JSON.parse(
      JSON.stringify([scene.picture, scene.moves], (key, value) => (TRIMMINGS.includes(key) ? undefined : value)),
    ),
  );

/** @param {Spot} spot One that is won. */
export const recordOf = ({ made, path, trail }) => ({ record: made, solution: path, look: lookOf(trail[0]) });

/**
 * An old solution counts if it still wins.
 * @param {Spot} root
 * @param {number[]} solution
 */
async function replayed(root, solution) {
  const end = await root.follow(solution);
  if (end.depth < solution.length) return null;
  if (end.scene.isGoal === null) await end.advise(JUDGING_MILLISECONDS);
  return end.isWon ? recordOf(end) : null;
}

/**
 * @param {Progress} progress
 * @param {(level: number) => Promise<Spot>} rootOf
 */
export async function carryRecordsOver(progress, rootOf) {
  const solutionsOf = progress.strays();
  if (!solutionsOf) return;
  const carry = async (/** @type {number} */ level) => {
    const root = await rootOf(level);
    for (const solution of solutionsOf(level, lookOf(root))) {
      const record = await replayed(root, solution);
      if (record) progress.save(level, record);
    }
  };
  // A level whose rules fail says so when it is opened.
  for (const level of progress.keys.keys())
    if (progress.standing(level).record === null) await carry(level).catch(() => {});
}
