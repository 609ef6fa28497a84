// An exported game: a pack of levels, and how far the player has got in each.

import { button, byId, counted, messageOf, tagged } from "../page/dom.js";
import { Spot } from "../page/game.js";
import { watchKeys } from "../page/keys.js";
import { Player } from "../page/player.js";
import { themeButton } from "../page/theme.js";
import { Engine } from "./engine.js";
import { LiveLevel } from "./live.js";
import { unpacked } from "./packing.js";
import { Progress } from "./progress.js";
import { carryRecordsOver, isWon, recordOf } from "./records.js";
import { watchOtherTabs } from "./stored-keys.js";

/**
 * @typedef {object} Pack
 * @property {string} name
 * @property {string} about
 * @property {string} spec
 * @property {string[]} inputs
 * @property {{ title: string, input: number, case: number }[]} levels
 * @property {string} engine
 * @property {number} engineLength
 */

class Game {
  /**
   * @param {Pack} pack
   * @param {WebAssembly.Module} module
   */
  constructor(pack, module) {
    this.pack = pack;
    this.stepper = new Engine(module);
    this.searcher = new Engine(module);
    this.progress = new Progress(pack);
    this.level = this.progress.latest;
    /** @type {Player | null} */
    this.player = null;
    this.chooser = byId("levels", HTMLSelectElement);
    this.chooser.addEventListener("change", () => {
      this.chooser.blur();
      this.open(this.chooser.selectedIndex);
    });
    this.next = button({ id: "next" }, () => this.open((this.level + 1) % pack.levels.length), "Next level");
    this.next.hidden = pack.levels.length === 1;
    this.chooser.after(this.next, themeButton());
    watchKeys(() => this.player);
    watchOtherTabs(() => this.listLevels());
  }

  /**
   * @param {number} level
   * @param {Engine} stepper
   * @param {Engine} searcher
   */
  async rootOf(level, stepper = this.stepper, searcher = this.searcher) {
    const { spec, inputs, levels } = this.pack;
    const live = new LiveLevel(
      { spec, input: inputs[levels[level].input], case: levels[level].case },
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
      await this.player.begin(this.progress.standing(level).path);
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
    if (isOwn) this.progress.save(this.level, { path: spot.path, ...(isWon(spot) && recordOf(spot)) });
    this.progress.notePlaying(this.level);
    this.next.classList.toggle("primary", isWon(spot));
    this.listLevels();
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
  document.title = pack.name;
  byId("name", HTMLElement).textContent = pack.name;
  byId("about", HTMLElement).textContent = pack.about;
  const module = await WebAssembly.compile(unpacked(pack.engine, pack.engineLength));
  const game = new Game(pack, module);
  await Promise.all([game.open(game.level), game.carryOver(new Engine(module))]);
}

start(JSON.parse(byId("data", HTMLScriptElement).text));
