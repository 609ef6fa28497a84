// The playground's menu: which work is open, and how it is kept, shared and exported.

import { byId, tagged } from "../page/dom.js";
import { themeButton } from "../page/theme.js";
import { downloadAll, downloadGame, downloadProgram, downloadSpec } from "./downloads.js";
import { Engine, fetched } from "./engine.js";
import { attempt, tell } from "./notices.js";
import { starter } from "./starter.js";
import { watchOtherTabs } from "./stored-keys.js";
import { opened } from "./uploads.js";
import { listWorks } from "./work-list.js";
import { Workbench } from "./workbench.js";
import {
  backupOf,
  discard,
  fragmentOf,
  freeTitle,
  isOutdated,
  lastLevel,
  lastOpen,
  latestFirst,
  noteDownload,
  noteOpen,
  store,
  storedVersion,
  storedWorks,
  titleOf,
  workOfFragment,
} from "./works.js";

/**
 * @import { Puzzle } from "./engine.js"
 * @import { Work } from "./works.js"
 */

class Playground {
  /**
   * @param {WebAssembly.Module} module
   * @param {Puzzle[]} puzzles
   */
  constructor(module, puzzles) {
    this.puzzles = puzzles;
    this.bench = new Workbench(module, () => this.keep());
    this.chooser = byId("works", HTMLSelectElement);
    /** The id of the open work, or the name of a shipped puzzle. Empty if it is neither. */
    this.chosen = "";
    /** Whether the open work has changes that exist only in this page. */
    this.isAtRisk = false;
    this.hasAskedToLast = false;
    const [{ bench }, files] = [this, byId("files", HTMLInputElement)];
    const buttons = {
      new: () => this.mayLeave() && this.adopt(starter()),
      retitle: () => this.retitle(),
      open: () => files.click(),
      download: () => this.download(),
      rescue: () => this.download(),
      save: () => downloadSpec(bench.work),
      program: () => downloadProgram(bench.work),
      share: () => this.share(),
      export: () => downloadGame(bench.work, bench.checker),
      delete: () => this.delete(),
      format: () => bench.format(),
      add: () => bench.addLevels([{ name: `level ${bench.work.levels.length + 1}`, text: bench.level.text }]),
      generate: () => bench.generate(),
      rename: () => bench.renameLevel(),
      remove: () => bench.removeLevel(),
    };
    for (const [id, action] of Object.entries(buttons))
      byId(id, HTMLElement).addEventListener("click", () => attempt(action));
    files.addEventListener("change", () =>
      attempt(() => this.openFiles([...(files.files ?? [])])).then(() => Object.assign(files, { value: "" })),
    );
    this.chooser.addEventListener("change", () => (this.mayLeave() ? this.choose(this.chooser.value) : this.list()));
    addEventListener("hashchange", () => attempt(() => this.openLink()));
    addEventListener("beforeunload", (event) => {
      // Chrome before 119 heeds only the value.
      if (this.isAtRisk) Object.assign(event, { returnValue: true }).preventDefault();
    });
    watchOtherTabs((key) => this.followOtherTab(key));
  }

  /** @param {string | null} name The id of a work, or the name of a shipped puzzle. */
  choose(name, level = 0) {
    const own = latestFirst(storedWorks());
    const shipped = this.puzzles.find((puzzle) => puzzle.name === name);
    /** @type {Work} */
    const work =
      own.find(({ id }) => id === name) ?? structuredClone(shipped) ?? own[0] ?? structuredClone(this.puzzles[0]);
    this.load(work, level);
    this.settle(work.id ?? work.name);
  }

  /** @param {Work} work */
  load(work, level = 0) {
    tell();
    this.showRisk(false);
    this.chosen = "";
    this.bench.load(work, level);
  }

  /** @param {Work} work One that is not stored yet. */
  adopt(work) {
    this.load(work);
    this.keep();
  }

  /** @param {string} name */
  settle(name) {
    this.chosen = name;
    noteOpen(name);
    this.list();
  }

  list() {
    const { work } = this.bench;
    listWorks(this.chooser, this.puzzles, work, this.chosen);
    byId("delete", HTMLElement).hidden = !work.id;
    byId("backup", HTMLElement).textContent = work.id ? `${titleOf(work)}: ${backupOf(work)}` : "";
  }

  /** @param {boolean} isAtRisk */
  showRisk(isAtRisk) {
    this.isAtRisk = isAtRisk;
    byId("unstored", HTMLElement).hidden = !isAtRisk;
  }

  mayLeave() {
    return !this.isAtRisk || confirm(`Your last changes to "${titleOf(this.bench.work)}" are not stored. Drop them?`);
  }

  keep() {
    const { work } = this.bench;
    // A link that was shared is of the version before.
    if (document.getElementById("link") || !work.id) tell();
    if (isOutdated(work)) this.fork();
    if (!work.id) this.chosen = "";
    this.showRisk(!store(work));
    if (work.id) this.settle(work.id);
    else this.list();
    this.askToLast();
  }

  fork() {
    const { work } = this.bench;
    Object.assign(work, { id: undefined, title: freeTitle(`${titleOf(work)} (copy)`) });
    tell(`Another tab changed this work at the same time. Both versions are kept, and this is "${titleOf(work)}".`);
  }

  /** Otherwise a browser may clear the storage of a site that has not been visited for a while. */
  askToLast() {
    if (!this.hasAskedToLast) navigator.storage?.persist?.().catch(() => {});
    this.hasAskedToLast = true;
  }

  /** @param {string} key What the other tab has changed. */
  followOtherTab(key) {
    const { work } = this.bench;
    const stored = storedVersion(work);
    if (work.id && !stored) {
      work.id = undefined;
      this.chosen = "";
      tell("This work was deleted in another tab. If you change it, it is stored again.");
    }
    // A history is stored after its work, so it may come later.
    const isNews = isOutdated(work) || key === `history:${work.id}`;
    if (stored && isNews && !this.isAtRisk) this.bench.load(stored, this.bench.levels.selectedIndex);
    this.list();
  }

  retitle() {
    const { work } = this.bench;
    const title = prompt("The name of this work", titleOf(work))?.trim();
    if (!title || title === titleOf(work)) return;
    work.title = freeTitle(title);
    this.keep();
  }

  download() {
    downloadAll(this.bench.work);
    // What is stored is then an older version than the download.
    if (!this.isAtRisk) noteDownload(this.bench.work);
    this.showRisk(false);
    this.list();
  }

  delete() {
    if (!confirm(`Delete "${titleOf(this.bench.work)}" and its levels from this browser?`)) return;
    discard(this.bench.work);
    this.choose(null);
  }

  /** Says whether the address holds a puzzle. */
  openLink() {
    const work = workOfFragment(location.hash);
    if (!work) return false;
    if (!this.mayLeave()) {
      this.settle(this.chosen);
      return true;
    }
    this.load(work);
    this.list();
    tell(
      "This puzzle came from a link. If you change it, you get a copy of your own. Your other work is still in the list.",
    );
    return true;
  }

  /** @param {File[]} files */
  async openFiles(files) {
    const { work, levels } = await opened(files);
    if (!work) return levels.length > 0 ? this.bench.addLevels(levels) : tell("There is no spec or level to open.");
    if (!this.mayLeave()) return;
    const hasLevel = levels.length > 0;
    this.adopt(work);
    if (!hasLevel) tell("This spec came with no level. If it needs one, type it under Level, or open its files.");
  }

  async share() {
    const value = new URL(fragmentOf(this.bench.work), location.href).href;
    const field = tagged("input", { id: "link", type: "text", readonly: "", value, "aria-label": "The link" });
    tell("The link holds the spec and its levels.", field);
    field.select();
    const isCopied = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    if (isCopied) field.before(" It is on your clipboard.");
  }
}

async function start() {
  if (location.protocol === "file:")
    throw new Error("A browser runs the playground only from a web server. In its folder, try: python3 -m http.server");
  const module = await fetched("engine.wasm.xz");
  const lister = new Engine(module);
  const playground = new Playground(module, await lister.ask("puzzles", {}));
  lister.dismiss();
  try {
    if (!playground.openLink()) playground.choose(lastOpen(), lastLevel());
  } catch (error) {
    playground.choose(lastOpen());
    throw error;
  }
}

document.querySelector("nav")?.append(themeButton());
attempt(start);
