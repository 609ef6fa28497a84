// The left side of the playground: the spec and the levels of one work. Each edit is checked, and then shown on the board.

import { EditorView } from "@codemirror/view";
import { byId } from "../page/dom.js";
import { completionBy, Editor } from "./editor.js";
import { Engine } from "./engine.js";
import { highlighting } from "./highlight.js";
import { histories, recallHistories } from "./histories.js";
import { attempt, clearMistake, tell } from "./notices.js";
import { Painter } from "./painter.js";
import { ParameterForm } from "./parameters.js";
import { isResizable, resizings, sizeOf } from "./resizing.js";
import { Study } from "./study.js";
import { noteLevel } from "./works.js";

/**
 * @import { Grid, LevelFile } from "./engine.js"
 * @import { Work } from "./works.js"
 */

const PAUSE_MILLISECONDS = 200;
const GENERATING_SECONDS = 5;

export class Workbench {
  /**
   * @param {WebAssembly.Module} module
   * @param {() => void} onChange
   */
  constructor(module, onChange) {
    this.onChange = onChange;
    this.checker = new Engine(module);
    this.stepper = new Engine(module);
    this.study = new Study(this.stepper, new Engine(module));
    /** @type {Work} */
    this.work = { name: "", spec: "", levels: [] };
    /** Counts the changes, so that the answer to an earlier text is dropped. */
    this.version = 0;
    this.timer = 0;
    this.wasPainted = false;
    this.spec = new Editor("spec", "The spec", () => this.takeEdit(), [
      highlighting,
      completionBy(this.checker),
      EditorView.lineWrapping,
    ]);
    this.input = new Editor("input", "The level", () => this.takeLevelEdit());
    this.painter = new Painter(byId("painter", HTMLElement), this.input, (grid, size) =>
      attempt(() => this.resize(grid, size)),
    );
    this.parameters = new ParameterForm(byId("params", HTMLElement), (params) => {
      this.work.params = params;
      this.takeEdit();
    });
    this.levels = byId("levels", HTMLSelectElement);
    this.cases = byId("cases", HTMLSelectElement);
    this.levels.addEventListener("change", () => this.showLevel(this.levels.selectedIndex));
    this.cases.addEventListener("change", () => this.follow(0));
  }

  get level() {
    return this.work.levels[this.levels.selectedIndex];
  }

  /**
   * @param {Work} work
   * @param {number} level
   */
  load(work, level = 0) {
    this.work = work;
    recallHistories(work);
    if (work.levels.length === 0) work.levels.push({ name: "first", text: "" });
    this.spec.load(work.spec, histories.get(work));
    this.parameters.show([]);
    byId("player", HTMLElement).replaceChildren();
    byId("about", HTMLElement).replaceChildren();
    this.showLevel(Math.min(level, work.levels.length - 1));
  }

  /** @param {number} at */
  showLevel(at) {
    this.levels.replaceChildren(...this.work.levels.map(({ name }) => new Option(name)));
    this.levels.selectedIndex = at;
    noteLevel(at);
    this.cases.replaceChildren();
    byId("remove", HTMLButtonElement).disabled = this.work.levels.length === 1;
    this.input.load(this.level.text, histories.get(this.level));
    this.painter.suspend();
    this.painter.show([]);
    this.follow(0);
  }

  /** @param {LevelFile[]} levels */
  addLevels(levels) {
    // The blank level of a spec that came alone only holds the place.
    if (this.work.levels.length === 1 && this.level.text === "" && levels[0].text !== "") this.work.levels.pop();
    const first = this.work.levels.length;
    this.work.levels.push(...levels);
    this.onChange();
    this.showLevel(first);
  }

  renameLevel() {
    this.level.name = prompt("The name of this level", this.level.name) || this.level.name;
    this.levels.selectedOptions[0].text = this.level.name;
    this.onChange();
  }

  removeLevel() {
    if (!confirm(`Remove the level "${this.level.name}"?`)) return;
    this.work.levels.splice(this.levels.selectedIndex, 1);
    this.onChange();
    this.showLevel(0);
  }

  async format() {
    const spec = this.spec.text;
    const formatted = await this.checker.ask("format", { spec });
    if (spec === this.spec.text) this.spec.replace(formatted);
  }

  /**
   * @param {Grid} grid
   * @param {number[]} wanted
   */
  async resize(grid, wanted) {
    const [{ spec, params }, { version }] = [this.work, this];
    const alike = this.painter.grids.filter((own) => isResizable(own) && `${sizeOf(own)}` === `${sizeOf(grid)}`);
    for (const { text, size } of resizings(this.input.text, alike, wanted)) {
      const { grids } = await this.checker.ask("read", { spec, params, input: text });
      if (version !== this.version) return;
      const resized = grids.filter((own) => own.case === grid.case && `${sizeOf(own)}` === `${size}`);
      if (resized.length >= alike.length) return this.input.replace(text);
    }
    tell(`The spec reads no grid of ${wanted.join(" × ")} here, so the level is as it was.`);
  }

  /** Adds the hardest level of this one's size that a short search finds. */
  generate() {
    const [{ name }, seed] = [this.level, Math.floor(Math.random() * 1e6)];
    return this.study.search(async ({ subject }) => {
      const found = await this.study.searcher.ask("generate", { ...subject, seconds: GENERATING_SECONDS, seed });
      if (!found) return tell("No level that was tried can be solved. Begin with one that can.");
      const own = `${name.replace(/, cost \d+$/, "")}, cost ${found.cost}`;
      this.addLevels([{ name: own, text: found.text }]);
      tell(`The hardest level that was found in ${GENERATING_SECONDS} s is added, as "${own}".`);
    });
  }

  takeLevelEdit() {
    if (!this.painter.isWriting) this.painter.suspend();
    this.takeEdit();
  }

  takeEdit() {
    this.work.spec = this.spec.text;
    this.work.name = /^puzzle\s+([\p{L}\p{N}_]+)/mu.exec(this.work.spec)?.[1] ?? this.work.name;
    this.level.text = this.input.text;
    histories.set(this.work, this.spec.history).set(this.level, this.input.history);
    this.wasPainted = this.painter.isWriting;
    this.onChange();
    this.follow(PAUSE_MILLISECONDS);
  }

  /** @param {number} pause */
  follow(pause) {
    const version = ++this.version;
    const isCurrent = () => version === this.version;
    this.study.close();
    this.stepper.stop();
    document.body.setAttribute("aria-busy", "true");
    clearTimeout(this.timer);
    const fail = (/** @type {Error} */ { message }) =>
      isCurrent() && this.input.report([{ severity: "error", text: message, span: null, rendered: message }], "");
    const end = () => isCurrent() && document.body.setAttribute("aria-busy", "false");
    this.timer = window.setTimeout(() => this.check(isCurrent).catch(fail).finally(end), pause);
  }

  /** @param {() => boolean} isCurrent */
  async check(isCurrent) {
    const [spec, input] = [this.spec.text, this.input.text];
    const found = await this.checker.ask("check", { spec });
    if (!isCurrent()) return;
    clearMistake();
    this.spec.report(found, "spec.puz");
    this.input.report([], "");
    if (found.some(({ severity }) => severity === "error")) return;
    const { params } = this.work;
    const {
      about,
      story,
      params: declared,
      titles,
      messages,
      grids,
    } = await this.stepper.ask("read", { spec, params, input });
    if (!isCurrent()) return;
    byId("about", HTMLElement).textContent = story.help ?? about;
    this.parameters.show(declared, params);
    this.input.report(messages, "<input>");
    const chosen = this.listCases(titles, Math.max(titles.length, grids.at(-1)?.case ?? 0));
    const own = grids.filter((grid) => grid.case === chosen + 1);
    // A stroke may leave text that cannot be read, and the next stroke must be able to mend it.
    if (own.length > 0 || !this.wasPainted) this.painter.show(own);
    if (chosen < titles.length) await this.study.open({ spec, params, input, case: chosen }, isCurrent);
  }

  /**
   * Returns the one that is chosen.
   * @param {(string | null)[]} titles Of the cases that were read.
   * @param {number} count With one that has a mistake.
   */
  listCases(titles, count) {
    const chosen = Math.max(0, Math.min(this.cases.selectedIndex, count - 1));
    this.cases.replaceChildren();
    for (let at = 0; at < count; at++) this.cases.add(new Option(titles[at] ?? `case ${at + 1}`));
    Object.assign(this.cases, { selectedIndex: chosen, hidden: count < 2 });
    return chosen;
  }
}
