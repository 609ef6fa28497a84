// What stands round the board: the state of play, the buttons and the moves.

import { button, counted, html, iconButton, tagged } from "./dom.js";
import { inOrder, labelOf, nameOf, padOf } from "./moves.js";

/**
 * @import { Move } from "./level.js"
 * @import { Player } from "./player.js"
 */

/** More moves than this wait behind a button. */
const MOVES_AT_FIRST = 24;
const MOST_MOVES = 2000;

export class Panel {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.showsAllMoves = false;
    this.hasCosts = false;
    this.step = tagged("h2", { id: "step" });
    this.standing = tagged("span", { id: "standing", role: "status" });
    this.message = tagged("p", { id: "message", role: "status" });
    this.undo = button({ id: "undo", title: "Z or Ctrl+Z" }, () => player.undo(), "Undo");
    this.restart = button({ id: "restart", title: "R" }, () => player.restart(), "Restart");
    this.hint = button({ id: "hint", title: "H" }, () => player.hint(), "Hint");
    this.run = button({ id: "run" }, () => player.togglePlaying());
    this.scrubber = tagged("input", { id: "scrubber", type: "range", min: "0", "aria-label": "Move" });
    this.scrubber.addEventListener("input", () => {
      const wanted = this.scrubber.valueAsNumber;
      player.seek(() => wanted);
    });
    this.scrubber.addEventListener("pointerup", () => this.scrubber.blur());
    const forward = iconButton("forward", "One move on", "M16 6h2v12h-2zM6 6v12l9-6z", () =>
      player.seek((at) => at + 1),
    );
    this.timeline = tagged("div", { class: "timeline" }, this.scrubber, forward);
    this.caption = tagged("p", { id: "caption" });
    this.moves = tagged("div", { id: "moves" });
    this.keys = tagged("p", { class: "keys" });
    const controls = tagged("div", { class: "controls" }, this.undo, this.restart, this.hint, this.run, this.timeline);
    this.element = tagged(
      "section",
      { class: "card play", "aria-label": "The board" },
      tagged("div", { class: "bar" }, this.step, this.standing),
      player.board.element,
      tagged("div", { class: "panel" }, this.message, controls, this.caption, this.moves, this.keys),
    );
  }

  show() {
    const { spot, isRevealing, isPlaying, isThinking, beforeRestart } = this.player;
    this.hasCosts ||= !spot.scene.isOpening && spot.scene.moves.some(({ cost }) => cost !== "1");
    const [className, textContent] = this.standingOf();
    Object.assign(this.standing, { className, textContent, hidden: !textContent });
    this.step.replaceChildren(...this.heading());
    this.undo.disabled = !spot.parent && !beforeRestart;
    this.restart.disabled = !spot.parent;
    Object.assign(this.hint, {
      textContent: isThinking ? "Stop" : "Hint",
      hidden: spot.level.isKnown,
      disabled: spot.isSolved,
    });
    this.run.textContent = isPlaying ? "Pause" : isRevealing ? "Play" : "Solution";
    this.run.hidden = this.player.hasDice;
    this.run.classList.toggle("primary", isRevealing);
    this.timeline.hidden = !isRevealing;
    Object.assign(this.scrubber, { max: spot.depth + (spot.outlook?.steps.length ?? 0), value: spot.depth });
    this.showMoves();
    const { hasDirections, ownKeys } = this.player;
    const steering = hasDirections ? "Arrows or W A S D move. " : "";
    const [undo, restart] = [ownKeys.has("z") ? "Backspace" : "Z", ownKeys.has("r") ? "Home" : "R"];
    this.keys.textContent = `${steering}${undo} undoes and ${restart} restarts. ${isRevealing ? "Space plays, and , and . step." : "H gives a hint."}`;
  }

  heading() {
    const { spot, isRevealing } = this.player;
    const { made, move, outlook, scene } = spot;
    if (scene.isOpening) return ["Choose a start"];
    if (made === 0) return [move ? `Start: ${move.label}` : "Start"];
    const isWhole = isRevealing && outlook?.kind === "way" && outlook.beyond === undefined;
    const total = isWhole ? ` of ${made + outlook.steps.length}` : "";
    const label = tagged("span", { class: "label" }, `: ${move?.label}`);
    return [`Move ${made}${total}`, label, this.hasCosts ? `, cost ${spot.cost} so far` : ""];
  }

  /** @returns {[kind: string, text: string]} */
  standingOf() {
    const { spot, isAdvising, isThinking } = this.player;
    const { scene, outlook, left } = spot;
    if (scene.verdict) return [!scene.isGoal ? "" : spot.isWon ? "goal" : "dead", scene.verdict];
    if (spot.isSolved) return ["goal", "Solved"];
    if (isThinking) return ["", "Thinking…"];
    if (scene.moves.length === 0 && scene.isGoal === false) return ["dead", "Dead end"];
    if (!isAdvising || !outlook) return ["", this.sideOf()];
    if (outlook.verdict) return ["", outlook.verdict];
    if (outlook.kind === "dead") return ["dead", spot.parent ? "Dead end" : "No solution"];
    if (left === null) return ["", "Distance unknown"];
    return ["", `${this.hasCosts ? `Cost ${left}` : counted(left, "move")} to go`];
  }

  sideOf() {
    const { spot, root } = this.player;
    if (!spot.scene.player) return "";
    return spot.scene.player === root.scene.player
      ? `Your move, as ${root.scene.player}`
      : `${spot.scene.player} is to move`;
  }

  showMoves() {
    const { spot, isAdvising, isOver, suggestion } = this.player;
    const { moves, isOpening } = spot.scene;
    const choices = isOver ? [] : inOrder(moves);
    const hinted = isAdvising && !spot.level.isKnown ? (suggestion ?? spot.outlook?.steps[0]?.choice) : undefined;
    const most = this.showsAllMoves ? MOST_MOVES : MOVES_AT_FIRST;
    const buttons = choices.flatMap((choice, at) =>
      at < most || choice === hinted ? [this.moveButton(moves[choice], choice, choice === hinted)] : [],
    );
    const showAll = () => {
      this.showsAllMoves = true;
      this.showMoves();
    };
    if (choices.length > buttons.length && !this.showsAllMoves)
      buttons.push(button({ id: "more" }, showAll, `${choices.length - buttons.length} more…`));
    const focused = this.moves.querySelector(":focus-visible")?.getAttribute("data-label");
    // A step that is barred keeps its place, so that no other comes under a finger that taps again.
    const pad = padOf(isOver ? [] : moves)?.map(
      ({ arrow, choice }) =>
        buttons[choices.indexOf(choice)] ?? tagged("span", { "data-barred": arrow, "aria-hidden": "true" }),
    );
    this.moves.replaceChildren(...(pad ?? buttons));
    if (focused !== undefined) (buttons.find(({ dataset }) => dataset.label === focused) ?? buttons[0])?.focus();
    const what = counted(choices.length, isOpening ? "start" : "legal move");
    const isRated = moves.some(({ rating }) => rating?.note.endsWith("left"));
    const rated = isRated ? `, each with the ${this.hasCosts ? "cost" : "moves"} left after it` : "";
    const how = spot.scene.picture.corners ? " Choose one here, or tap or drag on the board." : "";
    this.caption.textContent = isOver ? "" : moves.length === 0 ? "No move is legal here." : `${what}${rated}.${how}`;
  }

  /**
   * @param {Move} move
   * @param {number} choice
   * @param {boolean} isHinted
   */
  moveButton(move, choice, isHinted) {
    const [{ player }, { cost, rating }] = [this, move];
    const from = player.spot;
    const note = isHinted ? "hint" : (rating?.note ?? (this.hasCosts && !from.scene.isOpening ? `costs ${cost}` : ""));
    const make = () => player.input(async () => player.spot === from && player.make(choice));
    const keys = move.buttons?.find((own) => own.keys)?.keys;
    const attributes = {
      class: isHinted ? "best" : (rating?.kind ?? ""),
      title: keys ? `Key: ${keys}` : labelOf(move),
      "data-label": labelOf(move),
      "aria-disabled": String(player.isEnginesTurn(from) && !player.isRevealing),
    };
    return button(attributes, make, nameOf(move), note && html("small", note));
  }
}
