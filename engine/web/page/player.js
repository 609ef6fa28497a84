// Plays a level. Every change of position passes through here.

import { Board } from "./board.js";
import { counted, messageOf } from "./dom.js";
import { directionOf, nameOf, offered, thrown } from "./moves.js";
import { Panel } from "./panel.js";
import { Steering } from "./steering.js";

/** @import { Spot } from "./game.js" */

const SLIDE_MILLISECONDS = 200;
/** A long solution is played faster, to take about this long. */
const RUN_MILLISECONDS = 25000;
/** How long the engine thinks where nobody has asked it to. */
const JUDGING_MILLISECONDS = 6000;
/** How long it tries to solve a game of two, before it settles for the move that looks best. */
const REPLY_SECONDS = 2;
/** How long each of several replies stays in sight. */
const REPLY_PAUSE_MILLISECONDS = 600;
const PAGE_ENDS = "The page ends here: it holds only the states near the solution. The playground has no such limit.";

export class Player {
  /**
   * @param {Spot} root
   * @param {(player: Player) => void} onChange
   */
  constructor(root, onChange) {
    this.root = root;
    this.spot = root;
    this.onChange = onChange;
    /** @type {(text: string | null) => void} Hears of a rule that has failed, and null once play goes on. */
    this.onFault = () => {};
    this.hasFault = false;
    /** @type {Spot | null} Undo goes back to it. */
    this.beforeRestart = null;
    /** Whether the way on is shown at every position, and the one position for which a hint was asked. */
    this.isRevealing = root.level.isKnown;
    /** @type {Spot | null} */
    this.hinted = null;
    this.isThinking = false;
    /** @type {object | null} Stands for the run of the solution that is under way. */
    this.playback = null;
    /** @type {number | undefined} The move that was hinted, where no way on is known. */
    this.suggestion = undefined;
    /** How many moves the engine has made as the other side. */
    this.replies = 0;
    /** What the positions so far have had. */
    this.hasDirections = false;
    this.hasDice = false;
    /** @type {Set<string>} */
    this.ownKeys = new Set();
    /** Actions wait for the engine, and must still happen in the order of the keys. */
    this.queue = Promise.resolve();
    this.board = new Board();
    this.panel = new Panel(this);
    this.steering = new Steering(this);
    this.element = this.panel.element;
  }

  get isPlaying() {
    return this.playback !== null;
  }

  get isAdvising() {
    return this.isRevealing || this.hinted === this.spot;
  }

  /** A spec with no goal is solved from the start, and can still be played. */
  get isOver() {
    return this.spot.isSolved && !this.root.isSolved;
  }

  /** @param {number[]} choices Made at once, as far as they can be. */
  begin(choices = []) {
    return this.act(async () => {
      await this.arrive(await this.root.follow(choices), 0);
      await this.reply();
    });
  }

  /**
   * Does something that the user has asked for. That ends whatever the player was doing by itself.
   * @param {() => Promise<unknown>} action
   */
  act(action) {
    this.halt();
    return this.enqueue(() => this.afresh(action));
  }

  /**
   * Takes a try at a move. One that is made while the engine has its turn is dropped, since it was meant for another position.
   * @param {() => Promise<unknown>} action
   */
  input(action) {
    const { replies } = this;
    if (this.isEnginesTurn(this.spot) && !this.isRevealing) return;
    this.halt();
    return this.enqueue(async () => replies === this.replies && !this.isOver && this.afresh(action));
  }

  /** @param {() => Promise<unknown>} action */
  afresh(action) {
    this.say("");
    if (this.hasFault) this.onFault(null);
    this.hasFault = false;
    return action();
  }

  halt() {
    this.playback = null;
    // A reply that is cut short is a poor one, so only the Stop button does that.
    if (this.isThinking && !this.isEnginesTurn(this.spot)) this.root.level.stop();
  }

  /** @param {() => Promise<unknown>} action */
  enqueue(action) {
    this.queue = this.queue
      .then(action)
      .catch((error) => this.fail(messageOf(error)))
      .then(() => this.panel.show());
    return this.queue;
  }

  /** @param {string} text */
  fail(text) {
    this.say(text);
    this.hasFault = true;
    this.onFault(text);
  }

  /** @param {string} text */
  say(text) {
    this.panel.message.textContent = text;
  }

  /** @param {string} reason Why nothing has moved, unless the page's end is the likelier one. */
  refuse(reason) {
    this.say(this.spot.scene.moves.some(({ rating }) => rating?.kind === "beyond") ? PAGE_ENDS : reason);
  }

  /**
   * @param {Spot} spot
   * @param {number} pace
   */
  async arrive(spot, pace = SLIDE_MILLISECONDS) {
    this.spot = spot;
    const { scene } = spot;
    this.hasDirections ||= scene.moves.some(directionOf);
    this.hasDice ||= scene.moves.some(({ roll }) => roll);
    for (const { keys } of this.steering.buttons) for (const key of keys ?? "") this.ownKeys.add(key);
    this.suggestion = undefined;
    this.steering.choose(null);
    this.board.show(scene.picture, matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : pace);
    if (spot.level.isKnown) await spot.advise();
    else if (scene.isGoal === null || (this.isRevealing && !scene.isGoal)) await this.think(JUDGING_MILLISECONDS);
    if (spot.outlook?.beyond !== undefined && spot.outlook.steps.length === 0) this.say(PAGE_ENDS);
    this.panel.show();
    this.onChange(this);
  }

  /** @param {number} [milliseconds] */
  async think(milliseconds) {
    if (this.spot.outlook && this.spot.outlook.kind !== "unknown") return this.spot.outlook;
    return this.waitFor(this.spot.advise(milliseconds));
  }

  /**
   * The index of the best move that the engine finds, unless it is stopped.
   * @param {number} seconds
   * @param {number} [milliseconds]
   */
  async best(seconds, milliseconds) {
    const { level, scene } = this.spot;
    const found = level.choose ? await this.waitFor(level.choose(this.spot, seconds, milliseconds)) : null;
    return found === null ? undefined : offered(scene.moves)[found];
  }

  /**
   * @template T
   * @param {Promise<T>} search
   */
  waitFor(search) {
    this.isThinking = true;
    this.panel.show();
    return search.finally(() => {
      this.isThinking = false;
    });
  }

  /**
   * Makes the user's move, and in a game of two the engine's replies.
   * @param {number} choice
   */
  async make(choice) {
    const next = await this.spot.child(thrown(this.spot.scene.moves, choice));
    if (!next) return this.say(PAGE_ENDS);
    this.isRevealing = next.level.isKnown;
    this.beforeRestart = null;
    next.wasWatched = false;
    await this.arrive(next);
    if (next.move?.roll) this.say(`The dice give ${next.move.label}.`);
    await this.reply();
    if (this.spot.isWon && this.spot.scene.verdict) this.say("You win!");
    if (this.spot.isSolved && !this.spot.scene.verdict) this.say(`Solved in ${counted(this.spot.made, "move")}.`);
  }

  async reply() {
    const names = [];
    while (!this.isRevealing && this.isEnginesTurn(this.spot)) {
      const { player, moves } = this.spot.scene;
      const [any, pause] = [offered(moves), names.length > 0 || this.spot.move?.roll ? REPLY_PAUSE_MILLISECONDS : 0];
      const seen = new Promise((done) => setTimeout(done, pause));
      // After Stop it takes only a moment more.
      const best = (await this.best(REPLY_SECONDS)) ?? (await this.best(0, 1000));
      const choice = thrown(moves, best ?? any[Math.floor(Math.random() * any.length)]);
      await seen;
      this.replies++;
      await this.arrive(await this.ahead([choice], false));
      names.push(moves[choice].roll ? moves[choice].label : nameOf(moves[choice]));
      this.say(`${player} replies ${names.slice(-8).join(", ")}.`);
    }
  }

  /**
   * Where moves that are not the user's lead from here.
   * @param {number[]} choices
   * @param {boolean} areWatched
   */
  async ahead(choices, areWatched) {
    const { spot } = this;
    const end = await spot.follow(choices);
    for (let step = end; step !== spot; step = step.parent ?? spot) step.wasWatched = areWatched;
    return end;
  }

  /** @param {Spot} spot */
  isEnginesTurn({ scene }) {
    return this.root.scene.player !== null && scene.player !== this.root.scene.player && scene.moves.length > 0;
  }

  undo() {
    return this.act(async () => {
      let spot = this.spot.parent ?? this.beforeRestart ?? this.spot;
      while (!this.isRevealing && spot.parent && this.isEnginesTurn(spot)) spot = spot.parent;
      this.beforeRestart = null;
      await this.arrive(spot);
    });
  }

  restart() {
    return this.act(async () => {
      if (this.spot.parent) this.beforeRestart = this.spot;
      this.isRevealing = this.root.level.isKnown;
      await this.arrive(this.root);
    });
  }

  hint() {
    if (this.isThinking) return this.root.level.stop();
    return this.act(async () => {
      const { spot } = this;
      const choice = await this.suggest();
      this.hinted = spot;
      this.suggestion = choice;
      if (choice === undefined) return this.say(this.excuse());
      const [move, next] = [spot.scene.moves[choice], await spot.child(choice)];
      const change = next && this.board.changeTo(next.scene.picture);
      if (change && !spot.scene.isOpening && !move.roll) this.board.mark(change.from, [change.to]);
      this.say(`Try ${nameOf(move)}.`);
    });
  }

  async suggest() {
    const { player, isValued } = this.spot.scene;
    if (isValued) return this.best(REPLY_SECONDS);
    const { kind, steps } = await this.think(player === null ? undefined : 1000 * REPLY_SECONDS);
    return kind === "unknown" && player !== null ? this.best(REPLY_SECONDS / 4) : steps[0]?.choice;
  }

  /** Why there is no way on to show. */
  excuse() {
    const { outlook, parent, level, isSolved } = this.spot;
    if (isSolved) return "";
    if (outlook?.kind === "dead")
      return parent ? "No way leads from here to a goal. Undo, or restart." : "This level cannot be solved.";
    return level.isKnown ? PAGE_ENDS : "The search was stopped before it found a way.";
  }

  /**
   * Goes to a place on the line that runs from the opening, through here, and on by a best way.
   * @param {(at: number) => number} target
   */
  seek(target) {
    return this.act(async () => {
      const { spot } = this;
      const at = Math.max(0, target(spot.depth));
      const ahead = (spot.outlook?.steps ?? []).slice(0, Math.max(0, at - spot.depth)).map(({ choice }) => choice);
      if (at > spot.depth && ahead.length === 0) return this.say(this.excuse());
      await this.arrive(at <= spot.depth ? spot.trail[at] : await this.ahead(ahead, true));
    });
  }

  togglePlaying() {
    if (this.isPlaying) return this.act(async () => {});
    const playback = {};
    const began = this.act(async () => {
      this.isRevealing = true;
      if (this.spot.isSolved) await this.arrive(this.root);
      const { steps } = await this.think();
      await this.advance(playback, Math.max(30, Math.min(RUN_MILLISECONDS / steps.length, 500)));
    });
    this.playback = playback;
    return began;
  }

  /**
   * @param {object} playback
   * @param {number} interval
   */
  async advance(playback, interval) {
    if (this.playback !== playback) return;
    const next = this.spot.outlook?.steps[0];
    if (next) await this.arrive(await this.ahead([next.choice], true), Math.min(interval * 0.8, SLIDE_MILLISECONDS));
    else this.say(this.excuse());
    if (next && this.spot.outlook?.steps[0])
      setTimeout(() => this.enqueue(() => this.advance(playback, interval)), interval);
    else if (this.playback === playback) this.playback = null;
  }

  /** @param {() => Promise<Spot>} find A position that was picked elsewhere on the page. */
  jump(find) {
    return this.act(async () => {
      await this.arrive(await find());
      this.element.scrollIntoView({ block: "nearest", behavior: "smooth" });
    });
  }
}
