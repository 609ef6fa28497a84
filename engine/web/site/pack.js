// An exported game: a pack of levels, and how far the player has got in each.

import { button, byId, counted, html, messageOf, tagged } from "../page/dom.js";
import { Spot } from "../page/game.js";
import { watchKeys } from "../page/keys.js";
import { Player } from "../page/player.js";
import { themeButton } from "../page/theme.js";
import { compiled, Engine } from "./engine.js";
import { LiveLevel } from "./live.js";
import { Progress } from "./progress.js";
import { carryRecordsOver, recordOf } from "./records.js";
import { watchOtherTabs } from "./stored-keys.js";

/**
 * @typedef {object} Pack
 * @property {string} name
 * @property {string} spec
 * @property {string[]} inputs
 * @property {{ title: string, input: number, case: number }[]} levels
 * @property {import("./engine.js").Params} params
 */

class Game {
  /**
   * @param {Pack} pack
   * @param {WebAssembly.Module} module
   * @param {import("./engine.js").Story} story
   */
  constructor(pack, module, story) {
    this.story = story;
    this.pack = pack;
    this.stepper = new Engine(module);
    this.searcher = new Engine(module);
    this.progress = new Progress(pack);
    this.level = this.progress.latest;
    /** @type {Player | null} */
    this.player = null;
    this.chooser = byId("levels", HTMLSelectElement);
    this.chooser.addEventListener("change", () => this.open(this.chooser.selectedIndex));
    const next = button({ id: "next" }, () => this.open((this.level + 1) % pack.levels.length), "Next level");
    next.hidden = pack.levels.length === 1;
    this.chooser.after(next, themeButton());
    this.banner = tagged("div", { id: "banner", role: "status" });
    watchKeys(() => this.player);
    watchOtherTabs(() => this.listLevels());
  }

  /**
   * @param {number} level
   * @param {Engine} stepper
   * @param {Engine} searcher
   */
  async rootOf(level, stepper = this.stepper, searcher = this.searcher) {
    const { spec, params, inputs, levels } = this.pack;
    const live = new LiveLevel(
      { spec, params, input: inputs[levels[level].input], case: levels[level].case },
      stepper,
      searcher,
    );
    return new Spot(live, await live.opening());
  }

  /** @param {Engine} engine One of its own, so that play does not wait. */
  async carryOver(engine) {
    await carryRecordsOver(this.progress, (level) => this.rootOf(level, engine, engine));
    engine.dismiss();
    this.listLevels();
  }

  /** @param {number} level */
  async open(level) {
    const cards = byId("cards", HTMLElement);
    this.player?.halt();
    this.player = null;
    this.level = level;
    this.listLevels();
    try {
      const root = await this.rootOf(level);
      if (this.level !== level) return;
      this.player = new Player(root, (player) => player === this.player && this.save(player));
      cards.replaceChildren(this.player.element);
      this.player.board.element.append(this.banner);
      await this.player.begin(this.progress.standing(level).path);
      if (this.level === level && this.player?.spot === root) this.introduce();
    } catch (error) {
      cards.replaceChildren(tagged("pre", { class: "card" }, messageOf(error)));
    }
  }

  /**
   * Watching the solution is not progress, and nor is playing on from it.
   * @param {Player} player
   */
  save({ spot, isRevealing }) {
    const isOwn = !isRevealing && !spot.trail.some(({ wasWatched }) => wasWatched);
    if (isOwn) this.progress.save(this.level, { path: spot.path, ...(spot.isWon && recordOf(spot)) });
    this.progress.notePlaying(this.level);
    this.listLevels();
    if (isOwn && spot.isWon && spot.parent) this.congratulate();
    else this.banner.replaceChildren();
  }

  introduce() {
    const names = [String(this.level + 1), this.pack.levels[this.level].title];
    const texts = this.story.messages.flatMap(([level, text]) => (names.includes(level) ? html("p", text) : []));
    if (texts.length > 0) this.announce("cover", texts, "Play", () => this.banner.replaceChildren());
  }

  congratulate() {
    const records = this.pack.levels.map((_, level) => this.progress.standing(level).record);
    const open = records.flatMap((record, level) => (record === null ? level : []));
    if (open.length > 0) {
      const next = open.find((level) => level > this.level) ?? open[0];
      return this.announce("", [], "Next level", () => this.open(next));
    }
    const moves = counted(
      records.reduce((/** @type {number} */ sum, record) => sum + (record ?? 0), 0),
      "move",
    );
    const tally = tagged("small", {}, `${counted(records.length, "level")}, in ${moves} at your best.`);
    const words = [html("h2", "The end"), html("p", this.story.ending ?? "You have solved every level."), tally];
    this.announce("cover", words, "Close", () => this.banner.replaceChildren());
  }

  /**
   * Over the board or under it, until the position changes.
   * @param {"cover" | ""} className
   * @param {Element[]} words
   * @param {string} text Of its button, which Enter presses.
   * @param {() => unknown} action
   */
  announce(className, words, text, action) {
    const onward = button({ id: "onward", class: "primary" }, action, text);
    (className ? this.player?.board : this.player)?.element.append(this.banner);
    Object.assign(this.banner, { className }).replaceChildren(...words, onward);
    onward.focus({ preventScroll: true });
  }

  listLevels() {
    const options = this.pack.levels.map(({ title }, at) => {
      const { record } = this.progress.standing(at);
      return new Option(`${at + 1}. ${title}${typeof record === "number" ? ` ✓ ${counted(record, "move")}` : ""}`);
    });
    this.chooser.replaceChildren(...options);
    this.chooser.selectedIndex = this.level;
  }
}

/** @param {Pack} pack */
async function start(pack) {
  const bytes = Uint8Array.from(atob(byId("engine", HTMLScriptElement).text), (letter) => letter.charCodeAt(0));
  const module = await compiled(new Blob([bytes]));
  const reader = new Engine(module);
  const { story, about } = await reader.ask("read", { spec: pack.spec });
  document.title = story.title ?? pack.name;
  byId("name", HTMLElement).textContent = story.title ?? pack.name;
  byId("level", HTMLElement).textContent = story.author && `by ${story.author}`;
  byId("about", HTMLElement).textContent = story.help ?? about;
  const game = new Game(pack, module, story);
  await Promise.all([game.open(game.level), game.carryOver(reader)]);
}

start(JSON.parse(byId("data", HTMLScriptElement).text));
