// What an exported game saves, and what it must not. `playground.test.js` runs these tests.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, press, SOKOBAN, shows, standsAt, textOf, visit } from "./browser.js";
import { downloaded, open, playground, secondTab } from "./playground.js";

/** @import { Page } from "puppeteer-core" */

const FILE = join(folder, "saved.html");
const SPEC = "puzzle yard extends sokoban";
const HALL = "#####\n#@$.#\n#####\n";
const LANE = "#######\n#@$  .#\n#######\n";
/** The key and the value that a game of the second release stored for those three levels. */
const RELEASE_2_SAVE = ["puz:game:yard:3497901572", '{"level":2,"paths":[[],[0],[0]],"records":[2,1]}'];

/**
 * The game of each set of levels.
 * @param {string} spec
 * @param {Record<string, string>[]} versions
 */
async function exported(spec, ...versions) {
  /** @type {string[]} */
  const games = [];
  await playground(async (page) => {
    for (const files of versions) {
      await open(page, { "yard.puz": spec, ...files });
      games.push(await downloaded(page, "#export"));
    }
  });
  return games;
}

/** @type {(game: string, check: (page: Page) => Promise<void>) => Promise<void>} */
function play(game, check) {
  writeFileSync(FILE, game);
  return visit(pathToFileURL(FILE).href, (page) => shows(page, "#step", "Start").then(() => check(page)));
}

/** @type {(page: Page, game: string) => Promise<unknown>} */
function upgrade(page, game) {
  writeFileSync(FILE, game);
  return page.reload();
}

/** @type {(page: Page, level: number, labels: string) => Promise<void>} */
async function solve(page, level, labels) {
  await page.$eval(
    "select#levels",
    (list, selectedIndex) => {
      document.getElementById("cards")?.replaceChildren();
      Object.assign(list, { selectedIndex }).dispatchEvent(new Event("change"));
    },
    level,
  );
  await shows(page, "#step", "Start");
  for (const [at, label] of [...labels].entries())
    await press(page, label).then(() => shows(page, "#step", `Move ${at + 1}: ${label}`));
}

test("progress: a move in an older tab erases nothing that the other has solved", async () => {
  const [game] = await exported(SPEC, { "a.in": SOKOBAN, "b.in": HALL });
  await play(game, async (page) => {
    const tab = await secondTab(page);
    await shows(tab, "#step", "Start");
    await solve(tab, 1, "R");
    await page.bringToFront();
    await shows(page, "#levels", "1. a2. b ✓ 1 move");
    await press(page, "u");
    await shows(page, "#step", "Move 1: u");
    await page.reload();
    await shows(page, "#step", "Move 1: u");
    await shows(page, "#levels", "1. a2. b ✓ 1 move");
  });
});

test("progress: records outlast an export with more levels or cases, but not a change to their level", async () => {
  const games = await exported(
    SPEC,
    { "a.in": SOKOBAN, "b.in": HALL },
    { "new.in": LANE, "a.in": SOKOBAN, "b.in": `${LANE}\n${HALL}` },
    { "a.in": SOKOBAN.replace("$ . ", "$  ."), "b.in": HALL },
  );
  await play(games[0], async (page) => {
    await solve(page, 0, "RR");
    await solve(page, 1, "R");
    await upgrade(page, games[1]);
    await shows(page, "#levels", "1. new2. a ✓ 2 moves3. b 14. b 2 ✓ 1 move");
    await upgrade(page, games[2]);
    await shows(page, "#step", /./);
    await shows(page, "#levels", "1. a2. b ✓ 1 move");
  });
});

test("progress: a saved game of the second release opens whole, also with more levels or cases", async () => {
  const levels = { "a.in": SOKOBAN, "b.in": HALL, "c.in": LANE };
  const games = await exported(SPEC, levels, { ...levels, "d.in": HALL }, { ...levels, "b.in": `${HALL}\n${LANE}` });
  const listed = "1. a ✓ 2 moves2. b ✓ 1 move3. c";
  const expected = [listed, `${listed}4. d`, /2\. b 1 ✓ 1 move3\. b 24\. c$/];
  for (const [at, game] of games.entries()) {
    await play(game, async (page) => {
      await page.evaluate(([key, value]) => {
        localStorage.clear();
        localStorage.setItem(key, value);
      }, RELEASE_2_SAVE);
      await page.reload();
      await shows(page, "#levels", expected[at]);
      if (at < 2) await shows(page, "#step", "Move 1: R");
      if (at < 2) assert.equal(await page.$eval("select#levels", (list) => list.selectedIndex), 2);
    });
  }
});

test("progress: a watched solution is no record, even with its last move made by hand", async () => {
  const [game] = await exported(SPEC, { "a.in": SOKOBAN });
  await play(game, async (page) => {
    await page.click("#run");
    await shows(page, "#standing", "Solved");
    await page.click("#undo");
    await shows(page, "#step", /^Move 1/);
    await press(page, "R");
    await shows(page, "#message", "Solved in 2 moves.");
    await page.click("#restart");
    await shows(page, "#step", "Start");
    await page.click("#undo");
    await standsAt(page, "Move 2: R", "Solved");
    assert.equal(await textOf(page, "#levels"), "1. a");
    await page.reload();
    await shows(page, "#step", "Start");
    assert.equal(await textOf(page, "#levels"), "1. a");
    await page.click("#run");
    await shows(page, "#standing", "Solved");
    await page.click("#restart");
    for (const step of ["Start", "Move 1: R"]) await shows(page, "#step", step).then(() => press(page, "R"));
    await shows(page, "#levels", "1. a ✓ 2 moves");
  });
});

const ENDINGS = {
  "a winner": ["win you if n == 3\nwin rival if n == -1\ntie if n == 0", "rival wins", "it is a draw"],
  "a score": ["goal n != 1 and n != 2\nmaximize n", "the score is -1", "the score is 0"],
};

for (const [kind, [rules, loss, draw]] of Object.entries(ENDINGS)) {
  test(`progress: in a game of two with ${kind}, a loss or a draw is no record`, async () => {
    const moves = "move up { n += 1\n again }\nmove lose { n = -1 }\nmove level { n = 0 }";
    const [game] = await exported(`puzzle duel\nplayers you, rival\nstate n: -1..=3 = 1\n${moves}\n${rules}\n`, {
      "a.in": "",
    });
    await play(game, async (page) => {
      const fail = async (/** @type {string} */ listed) => {
        for (const [label, verdict] of [
          ["lose", loss],
          ["level", draw],
        ]) {
          await press(page, label);
          await shows(page, "#standing", `Game over: ${verdict}`);
          assert.equal(await textOf(page, "#levels"), listed);
          await page.click("#restart");
          await shows(page, "#step", "Start");
        }
      };
      await fail("1. a");
      for (const made of [1, 2]) await press(page, "up").then(() => shows(page, "#step", `Move ${made}: up`));
      await page.click("#restart");
      await shows(page, "#step", "Start");
      await fail("1. a ✓ 2 moves");
    });
  });
}
