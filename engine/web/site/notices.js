// What the playground has to say. It floats over the page, so that it is always in sight and moves nothing.

import { button, byId, html, messageOf } from "../page/dom.js";

/**
 * With no parts it takes the last note away.
 * @param {(Node | string)[]} parts
 */
export function tell(...parts) {
  const close = button({ id: "dismiss" }, () => tell(), "Close");
  byId("notes", HTMLElement).replaceChildren(...(parts.length > 0 ? [html("div", ...parts), close] : []));
}

/** @param {() => unknown} action Its note or its error replaces the last. */
export async function attempt(action) {
  tell();
  try {
    await action();
  } catch (error) {
    tell(html("pre", messageOf(error)));
  }
}

/**
 * Gives the first line of an error and its place, with a way to the whole of it.
 * @param {string} text
 * @param {Element} whole
 */
export function showMistake(text, whole) {
  const [, line, place] = /^(.*)(?:\n\s*--> (.*))?/.exec(text) ?? [];
  const show = button({}, () => whole.scrollIntoView({ block: "center" }), "Show");
  byId("mistake", HTMLElement).replaceChildren(html("div", place ? `${line} (${place})` : line), show);
}

export function clearMistake() {
  byId("mistake", HTMLElement).replaceChildren();
}
