// The keyboard of a player.

/** @import { Player } from "./player.js" */

const STEPS = [
  { keys: ["ArrowUp", "w"], step: [0, -1] },
  { keys: ["ArrowDown", "s"], step: [0, 1] },
  { keys: ["ArrowLeft", "a"], step: [-1, 0] },
  { keys: ["ArrowRight", "d"], step: [1, 0] },
];

/**
 * @param {KeyboardEvent} event
 * @param {Player} player
 * @returns {(() => unknown) | undefined}
 */
function actionOf({ key, ctrlKey, metaKey, altKey, shiftKey }, player) {
  const name = key.length === 1 ? key.toLowerCase() : key;
  if (altKey) return;
  if (ctrlKey || metaKey) return name === "z" && !shiftKey ? () => player.undo() : undefined;
  if (player.ownKeys.has(key)) return () => player.input(() => player.steering.type(key));
  const step = STEPS.find(({ keys }) => keys.includes(name))?.step;
  if (step && player.hasDirections) return () => player.input(() => player.steering.steer(step));
  if (["z", "u", "Backspace", ",", "ArrowLeft"].includes(name)) return () => player.undo();
  if (name === "r" || name === "Home") return () => player.restart();
  if (name === "h") return () => player.hint();
  if (name === "Escape") return () => player.steering.choose(null);
  if (!player.isRevealing) return;
  if (name === "." || name === "ArrowRight") return () => player.seek((at) => at + 1);
  if (name === "End") return () => player.seek(() => Infinity);
  if (name === " ") return () => player.togglePlaying();
}

/** A list that was picked from with a pointer gives up the focus, or the keys of play would go on picking from it. */
function releaseLists() {
  let isPointing = false;
  for (const type of ["pointerdown", "keydown"])
    document.addEventListener(
      type,
      () => {
        isPointing = type === "pointerdown";
      },
      true,
    );
  document.addEventListener(
    "change",
    ({ target }) => isPointing && target instanceof HTMLSelectElement && target.blur(),
  );
}

/**
 * Keys that belong to a field, an editor or a button are left to it.
 * @param {() => Player | null} current
 */
export function watchKeys(current) {
  releaseLists();
  document.addEventListener("keydown", (event) => {
    const [player, target] = [current(), event.target instanceof Element ? event.target : null];
    const isTyping = target?.closest("input, textarea, select, [contenteditable]");
    const isPressing = event.key === " " && target?.closest("button");
    const action = player && !isTyping && !isPressing ? actionOf(event, player) : undefined;
    if (!action) return;
    event.preventDefault();
    action();
  });
}
