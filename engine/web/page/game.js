// The positions that a player has visited, as a tree, and what is known to lie ahead of each.

/** @import { Level, Move, Outlook, Scene } from "./level.js" */

export class Spot {
  /** @type {Map<number, Promise<Spot | null>>} */
  children = new Map();
  /** @type {Outlook | null} */
  outlook = null;
  /** @type {Spot | null} */
  parent = null;
  /** Which of the parent's moves leads here, and that move. */
  choice = -1;
  /** @type {Move | null} */
  move = null;
  /** The choices so far, and those of them that were moves and not a start. */
  depth = 0;
  made = 0;
  cost = 0n;
  /** Whether the move to here was last made by the solution as it was shown, and not in play. */
  wasWatched = false;

  /**
   * @param {Level} level
   * @param {Scene} scene
   */
  constructor(level, scene) {
    this.level = level;
    this.scene = scene;
  }

  /** From the opening to here. */
  get trail() {
    const spots = [];
    for (let spot = /** @type {Spot | null} */ (this); spot; spot = spot.parent) spots.push(spot);
    return spots.reverse();
  }

  get path() {
    return this.trail.slice(1).map((spot) => spot.choice);
  }

  /** Where the spec maximizes or minimizes, a goal is a position that no way on can better. */
  get isSolved() {
    return this.scene.isGoal ?? (this.outlook?.kind === "way" && this.outlook.steps.length === 0);
  }

  /** A game of two is over at a loss or a draw too. The user has the first side, which a score above 0 favours. */
  get isWon() {
    const [{ player }, { verdict }] = [this.trail[0].scene, this.scene];
    if (player === null) return this.isSolved;
    return verdict === `Game over: ${player} wins` || /^Game over: the score is [1-9]/.test(verdict ?? "");
  }

  /** The cost that is left, if that is known. */
  get left() {
    if (this.outlook?.kind !== "way") return null;
    return this.outlook.steps.reduce((sum, step) => sum + BigInt(step.cost), BigInt(this.outlook.beyond ?? 0));
  }

  /**
   * Null where the level's table ends.
   * @param {number} choice
   * @returns {Promise<Spot | null>}
   */
  async child(choice) {
    const fetched = async () => {
      const scene = await this.level.after(this, choice);
      const [move, depth, made] = [this.scene.moves[choice], this.depth + 1, this.scene.isOpening ? 0 : this.made + 1];
      const cost = this.cost + BigInt(move.cost);
      return scene && Object.assign(new Spot(this.level, scene), { parent: this, choice, move, depth, made, cost });
    };
    const pending = this.children.get(choice) ?? fetched();
    this.children.set(choice, pending);
    pending.catch(() => this.children.delete(choice));
    const [child, { outlook }] = [await pending, this];
    if (child && outlook?.steps[0]?.choice === choice && !(outlook.verdict && outlook.steps.length === 1))
      child.outlook = { ...outlook, steps: outlook.steps.slice(1), keys: outlook.keys.slice(1) };
    return child;
  }

  /** @param {number} [milliseconds] */
  async advise(milliseconds) {
    if (!this.outlook || this.outlook.kind === "unknown") this.outlook = await this.level.advise(this, milliseconds);
    return this.outlook;
  }

  /**
   * As far as these choices can be made.
   * @param {number[]} choices
   */
  async follow(choices) {
    /** @type {Spot} */
    let spot = this;
    for (const choice of choices) {
      const next = choice in spot.scene.moves ? await spot.child(choice) : null;
      if (!next) break;
      spot = next;
    }
    return spot;
  }

  /**
   * Through the states of these keys, the first of which may be this one's.
   * @param {(string | number)[]} keys
   */
  async through(keys) {
    /** @type {Spot} */
    let spot = this;
    for (const key of keys.slice(this.scene.isOpening ? 0 : 1)) {
      const from = spot;
      for (let choice = 0; spot === from && choice < from.scene.moves.length; choice++) {
        const next = await from.child(choice);
        if (next?.scene.key === key) spot = next;
      }
    }
    return spot;
  }
}
