// The playground's tools for a designer. `playground.test.js` runs these tests.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { engine, folder, SITE_URL, SOKOBAN, shows, textOf } from "./browser.js";
import {
  control,
  downloaded,
  downloadedBytes,
  holds,
  linkTo,
  open,
  playground,
  reload,
  retype,
  settled,
  shipped,
  textIn,
} from "./playground.js";

/** @import { Page } from "puppeteer-core" */

/** @type {(page: Page, rows: number, columns: number) => Promise<void>} */
async function dragGrip(page, rows, columns) {
  const [x, y] = await page.$eval(".grip", (grip) => {
    grip.scrollIntoView({ block: "center" });
    return [grip.getBoundingClientRect().x + 9, grip.getBoundingClientRect().y + 9].map(Math.round);
  });
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 32 * columns, y + 32 * rows, { steps: 2 });
  await page.mouse.up();
}

/** @type {[name: string, level: string, by: [number, number], resized: string][]} */
const RESIZINGS = [
  ["sokoban", `; 5 7\n${SOKOBAN}`, [-1, 1], "; 5 7\n########\n#      #\n#@$ .  #\n########\n"],
  ["lightsout", "2 2\n10\n00", [0, 1], "2 3\n100\n000"],
  ["log", "3\nBBB\n000\nEEE", [1, 0], "4\nBBBB\n0000\n0000\nEEEE"],
  ["klotski", "2 3\nA..\n...\n..A\n...", [1, 0], "3 3\nA..\n...\n...\n..A\n...\n..."],
];

for (const [name, level, by, resized] of RESIZINGS) {
  test(`designing: a level of ${name} is resized with the mouse, and that is undone`, () =>
    playground(
      async (page) => {
        await dragGrip(page, ...by);
        await holds(page, "#input", resized);
        await settled(page);
        await control(page, "z");
        await holds(page, "#input", level);
      },
      shipped(name, level),
    ));
}

test("designing: a size that the spec fixes stays", () =>
  playground(
    async (page) => {
      await dragGrip(page, 1, 0);
      await shows(page, "#notes", /reads no grid of 3 × 2/);
      assert.equal(await textIn(page, "#input"), "ab\nab");
    },
    linkTo(
      "puzzle p\ninput { map: grid[2, 2] of { a 'a', b 'b' } }\nstate n = map.a\nmove go { n = map.b }\ngoal n == map.b",
      "ab\nab",
    ),
  ));

test("designing: a parameter is set, checked, stored and downloaded", () =>
  playground(
    async (page) => {
      await page.type("#params [name=max_run]", "x");
      await shows(page, "#input-problems", /max_run/);
      await page.keyboard.press("Backspace");
      await page.keyboard.type("4");
      await settled(page);
      await reload(page);
      await open(page, { "own.zip": await downloadedBytes(page, "#download") });
      await page.click("#solve");
      await shows(page, "#output", "4");
    },
    shipped("crucible", "11111"),
  ));

test("designing: Generate adds a harder level, which a reload opens, and keeps the sample", () =>
  playground(
    async (page) => {
      await page.click("#generate");
      await shows(page, "#levels", /^<img src=x><img src=x>, cost \d+$/);
      const cost = (await textOf(page, "#levels")).split(" ").at(-1);
      assert.ok(Number(cost) > 2);
      await reload(page);
      assert.equal(engine(["run", "sokoban"], await textIn(page, "#input")), `${cost}\n`);
    },
    shipped("sokoban", SOKOBAN),
  ));

test("designing: Export C++ gives the program of the command line with the parameters that are set, or says why not", () =>
  playground(
    async (page) => {
      await page.type("#params [name=max_run]", "4");
      await settled(page);
      const file = join(folder, "own.puz");
      writeFileSync(file, await textIn(page, "#spec"));
      assert.equal(await downloaded(page, "#program"), engine(["export", file, "--set", "max_run=4"]));
      await retype(page, "#spec", "puzzle own extends nothing");
      await page.click("#program");
      await shows(page, "#notes", /error: .*nothing/);
    },
    shipped("crucible", "11111"),
  ));

test("designing: the tutorial and the reference are a link away, and link to each other", () =>
  playground(async (page) => {
    assert.deepEqual(await page.$$eval("nav a", (links) => links.map(({ href }) => href)), [
      `${SITE_URL}tutorial.html`,
      `${SITE_URL}language.html`,
    ]);
    await page.goto(`${SITE_URL}tutorial.html`);
    await Promise.all([page.waitForNavigation(), page.click("p a[href='language.html'], li a[href='language.html']")]);
    await page.click("a[href='#words-for-players']");
    await shows(page, ":target", "Words for players");
  }));

/** @type {(page: Page, selector: string) => Promise<void>} Esc lets Tab leave an editor. */
async function tabTo(page, selector) {
  for (let presses = 0; !(await page.$(`${selector}:focus`)); presses++) {
    assert.ok(presses < 60, `Tab does not reach ${selector}`);
    if (await page.$(".cm-content:focus")) await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
  }
}

test("designing: a level is painted, resized, solved and played with the keyboard alone", () =>
  playground(
    async (page) => {
      await tabTo(page, ".canvas");
      for (const key of /** @type {const} */ (["ArrowDown", "ArrowRight", " ", "ArrowRight", "#"]))
        await page.keyboard.press(key);
      const painted = SOKOBAN.replace("#     #", "###   #");
      await holds(page, "#input", painted);
      await settled(page);
      await tabTo(page, ".grip");
      await page.keyboard.press("ArrowUp");
      await shows(page, ".grip:focus", /4 × 7/);
      await settled(page);
      await tabTo(page, "#solve");
      await page.keyboard.press("Enter");
      await shows(page, "#labels", "R R");
      await shows(page, ":focus", "Solve");
      await page.keyboard.type("dd");
      await shows(page, "#standing", "Solved");
    },
    shipped("sokoban", SOKOBAN),
  ));
