// Fills in the page.

import { byId, html } from "./dom.js";
import { Level } from "./level.js";
import { Player } from "./player.js";

/** @type {import("./level.js").Data} */
const page = JSON.parse(byId("data", HTMLScriptElement).text);

document.title = [page.name, page.level].filter(Boolean).join(": ");
for (const id of /** @type {const} */ (["name", "level", "about"])) byId(id, HTMLElement).textContent = page[id];
for (const [value, name] of page.figures) {
  byId("figures", HTMLElement).append(
    html("div", html("dt", value === "1" ? name.replace(/s$/, "") : name), html("dd", value)),
  );
}
byId("notes", HTMLElement).append(...page.notes.map((note) => html("p", note)));

const player = page.states.length > 0 ? new Player(new Level(page)) : null;
if (!player) document.querySelector("main")?.replaceChildren("No start meets the rules, so there is nothing to draw.");

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  player?.map.repaint();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
byId("theme", HTMLElement).addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
setTheme(prefersDark.matches);
