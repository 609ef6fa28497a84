// The right side of the playground: one level to play, to solve and to analyse.

import { byId, counted, figureList, html, messageOf, tagged } from "../page/dom.js";
import { Explorer } from "../page/explorer.js";
import { Spot } from "../page/game.js";
import { Graph } from "../page/graph.js";
import { watchKeys } from "../page/keys.js";
import { Player } from "../page/player.js";
import { LiveLevel, outlookOf } from "./live.js";
import { clearMistake, showMistake } from "./notices.js";

/** @import { Analysis, Engine, Progress, Subject } from "./engine.js" */

export class Study {
  /**
   * @param {Engine} stepper
   * @param {Engine} searcher
   */
  constructor(stepper, searcher) {
    this.stepper = stepper;
    this.searcher = searcher;
    /** @type {{ subject: Subject, player: Player } | null} Null while the spec or the level has a mistake. */
    this.current = null;
    /** @type {Explorer | null} */
    this.explorer = null;
    this.isSearching = false;
    byId("solve", HTMLElement).addEventListener("click", () => this.search((level) => this.solve(level)));
    byId("analyze", HTMLElement).addEventListener("click", () => this.search((level) => this.analyze(level)));
    byId("stop", HTMLElement).addEventListener("click", () => searcher.stop());
    document.addEventListener("themechange", () => this.explorer?.map.repaint());
    watchKeys(() => this.current?.player ?? null);
    this.showButtons();
  }

  /** The last board stays, greyed, so that the page does not jump at each key. */
  close() {
    this.current?.player.halt();
    this.searcher.stop();
    this.current = null;
    this.explorer = null;
    for (const id of ["study", "answer", "progress"]) byId(id, HTMLElement).replaceChildren();
    this.showButtons();
  }

  /**
   * @param {Subject} subject
   * @param {() => boolean} isCurrent
   */
  async open(subject, isCurrent) {
    const level = new LiveLevel(subject, this.stepper, this.searcher);
    const root = new Spot(level, await level.opening());
    if (!isCurrent()) return;
    const player = new Player(
      root,
      ({ spot, isAdvising }) => player === this.current?.player && this.explorer?.follow(spot, isAdvising),
    );
    player.onFault = (text) => player === this.current?.player && showFault(text, player);
    this.current = { subject, player };
    byId("player", HTMLElement).replaceChildren(player.element);
    player.begin();
    this.showButtons();
  }

  showButtons() {
    for (const id of ["solve", "analyze", "generate"])
      byId(id, HTMLButtonElement).disabled = !this.current || this.isSearching;
    byId("stop", HTMLElement).hidden = !this.isSearching;
    byId("player", HTMLElement).inert = !this.current;
  }

  /** @param {(level: { subject: Subject, player: Player }) => Promise<void>} work */
  async search(work) {
    const [{ current }, progress] = [this, byId("progress", HTMLElement)];
    if (!current) return;
    const pressed = document.querySelector("button:focus-visible");
    current.player.halt();
    this.isSearching = true;
    this.showButtons();
    // A button that is disabled or hidden loses the focus, and a keyboard its place.
    if (pressed) byId("stop", HTMLElement).focus({ preventScroll: true });
    progress.textContent = "Searching…";
    try {
      await work(current);
    } catch (error) {
      if (this.current === current) byId("answer", HTMLElement).textContent = messageOf(error);
    }
    const isWaiting = document.activeElement?.id === "stop";
    if (progress.textContent === "Searching…") progress.textContent = "";
    this.isSearching = false;
    this.showButtons();
    if (isWaiting && pressed instanceof HTMLElement) pressed.focus({ preventScroll: true });
  }

  /** @param {{ subject: Subject, player: Player }} level */
  async solve({ subject, player }) {
    const onProgress = (/** @type {Progress} */ progress) => showProgress(progress, "costs at least");
    const { output, labels, algorithm, states, seconds, outlook } = await this.searcher.ask("solve", subject, {
      onProgress,
    });
    const way = labels ? labels.join(" ") : "This level cannot be solved.";
    byId("answer", HTMLElement).replaceChildren(
      tagged("output", { id: "output" }, output),
      "\n",
      tagged("span", { id: "labels" }, way),
    );
    byId("progress", HTMLElement).textContent = `${algorithm}: ${counted(states, "state")} in ${seconds.toFixed(2)} s`;
    if (player.hasDice) return;
    player.root.outlook = outlookOf(outlook);
    player.isRevealing = true;
    await player.begin();
  }

  /** @param {{ subject: Subject, player: Player }} level */
  async analyze({ subject, player }) {
    const onProgress = (/** @type {Progress} */ progress) => showProgress(progress, "at depth");
    const { analysis, graph } = await this.searcher.ask("analyze", subject, { onProgress });
    const { root } = player;
    const solution = graph ? [root.scene.key, ...(await root.advise()).keys] : [];
    if (player !== this.current?.player) return;
    const report = tagged(
      "section",
      { id: "analysis", class: "card", "aria-label": "The analysis" },
      ...describe(analysis),
    );
    byId("study", HTMLElement).replaceChildren(report);
    byId("progress", HTMLElement).textContent = "";
    if (graph) {
      const drawn = new Graph({ ...graph, solution, byDepth: analysis.byDepth });
      this.explorer = new Explorer(drawn, (state) => player.jump(() => root.through(drawn.keysTo(state))));
      report.before(this.explorer.element);
      this.explorer.follow(player.spot, player.isAdvising);
    } else report.append(html("p", "The graph is too large to draw."));
    report.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
}

/**
 * @param {string | null} text
 * @param {Player} player
 */
function showFault(text, { panel }) {
  if (text === null) clearMistake();
  else showMistake(text, panel.message);
}

/**
 * @param {Progress} progress
 * @param {string} meaning Of its bound.
 */
function showProgress({ states, bound, seconds }, meaning) {
  byId("progress", HTMLElement).textContent =
    `${counted(states, "state")}, ${meaning} ${bound}, ${seconds.toFixed(1)} s`;
}

/** @param {Analysis} analysis */
function describe(analysis) {
  const { states, edges, goals, cost, best, result, solutions, deadEnds, hardest, ruin, unusedMoves, unusedPieces } =
    analysis;
  const figures = Object.entries({
    "least cost": result ? null : (cost ?? "none"),
    "best value": result ? null : best,
    "best solutions": solutions,
    states,
    edges,
    [result ? "endings" : "goals"]: goals,
    "dead ends": deadEnds,
    "cost from the hardest position": hardest,
  });
  const sentences = [
    result && `With best play ${result}.`,
    ruin && `The shortest way into a dead end is ${ruin.join(" ")}.`,
    unusedMoves?.length && `No best solution uses the moves ${unusedMoves.join(", ")}.`,
    unusedPieces?.length && `No best solution moves ${unusedPieces.join(", ")}.`,
  ];
  const listed = figureList(
    figures.flatMap(([name, value]) => (value === null ? [] : [[value.toLocaleString("en"), name]])),
  );
  return [
    tagged("dl", { class: "figures" }, ...listed),
    ...sentences.flatMap((text) => (text ? [html("p", text)] : [])),
  ];
}
