// Drives the playground that `engine/web/build` writes, and the games that it exports.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  boardAfter,
  boardOf,
  engine,
  eventually,
  folder,
  HERE,
  PHONE,
  playAtRandom,
  pointOf,
  press,
  SHIPPED,
  SITE,
  SITE_URL,
  SOKOBAN,
  shows,
  standsAt,
  textOf,
  visit,
} from "./browser.js";
import { choose, downloaded, linkTo, playground, retype, settled, textIn } from "./playground.js";
import "./designing.js";
import "./keeping.js";
import "./painting.js";
import "./playing.js";
import "./progress.js";
import "./publishing.js";

/** @import { Page } from "puppeteer-core" */

const COUNTER = [
  "puzzle counter",
  "input { target: 1..=99 }",
  "state n: 1..=target = 1",
  "move add { n += 1 }",
  "move double { n *= 2 }",
  "always n<=target",
  "goal n == tarket",
];

test("the engine is under 1.25 MB as it is sent", () => {
  assert.ok(readFileSync(join(SITE, "engine.wasm.xz")).length < 1.25e6);
});

test("a spec is written, mended, formatted, solved, played, kept and shared", () =>
  playground(async (page) => {
    await retype(page, "#spec", COUNTER.join("\n"));
    await shows(page, "#spec .cm-lintRange-error", "tarket");
    await shows(page, "#spec-problems", /did you mean `target`/);
    for (const _ of "ket") await page.keyboard.press("Backspace");
    await page.keyboard.type("g");
    await shows(page, ".cm-completionLabel", "target");
    await page.click(".cm-completionLabel");
    await retype(page, "#input", "600");
    await shows(page, "#input .cm-lintRange-error", "600");
    await retype(page, "#input", "6");
    await page.click("#format");
    await eventually(
      () => textIn(page, "#spec"),
      (spec) => assert.match(spec, /n <= target\n+goal n == target/),
    );
    await settled(page);
    await shows(page, "#standing", "");
    for (const at of [1, 2]) {
      await page.click("#moves button");
      await shows(page, "#step", `Move ${at}: add`);
    }
    await page.click("#hint");
    await shows(page, "#message", "Try double.");
    await page.click("#moves .best");
    await standsAt(page, "Move 3: double", "Solved");
    await page.click("#solve");
    await shows(page, "#output", "3");
    await page.click("#analyze");
    await shows(page, "#analysis", /states6/);
    await page.waitForSelector("#map[aria-busy=false]");

    const spec = await textIn(page, "#spec");
    await page.reload();
    await settled(page);
    assert.deepEqual([await textIn(page, "#spec"), await textIn(page, "#input")], [spec, "6"]);
    assert.equal(await downloaded(page, "#save"), spec);
    await page.click("#share");
    const link = await page.$eval("input#link", (field) => field.value);
    await playground(async (friend) => assert.equal(await textIn(friend, "#spec"), spec), link);
  }));

test("a level is painted from the legend, through states that fail a check", () =>
  playground(async (page) => {
    await choose(page, "#works", "sokoban");
    await retype(page, "#input", SOKOBAN);
    const paint = async (/** @type {string} */ symbol, /** @type {number} */ cell) => {
      await page.click(`.palette [data-symbol='${symbol}']`);
      await page.click(`.canvas b:nth-child(${cell + 1})`);
      await settled(page);
    };
    await paint(" ", 15);
    await shows(page, "#input-problems", /player/);
    await paint("@", 8);
    assert.equal(await textIn(page, "#input"), "#######\n#@    #\n# $ . #\n#     #\n#######\n");
    assert.equal(await boardOf(page), "####### #@# #$.# ## #######".replaceAll(" ", ""));
    await page.click("#solve");
    await shows(page, "#labels", "d R R");
  }));

test("files are opened in any encoding, and a long search shows its progress and can be stopped", () =>
  playground(async (page) => {
    const [spec, level] = [join(folder, "towers.puz"), join(folder, "tall.in")];
    writeFileSync(spec, "\ufeffpuzzle towers extends hanoi\r\n", "utf16le");
    writeFileSync(level, "40 3\r\n");
    await (await page.$("input#files"))?.uploadFile(spec, level);
    await shows(page, "#levels", "tall");
    await settled(page);
    await page.click("#solve");
    await shows(page, "#progress", /states, costs at least/);
    // The line of progress grows and wraps, which would move the button from under a pointer.
    await press(page, "1>2");
    await shows(page, "#step", "Move 1: 1>2");
    await page.click("#stop");
    await shows(page, "#answer", "Stopped.");
  }));

test("a stranger's text stays text, and does not replace the user's work", () =>
  playground(async (page) => {
    await retype(page, "#input", "mine");
    await page.goto(linkTo(readFileSync(join(HERE, "hostile.puz"), "utf8"), "<img/src=x>\nb\nc"));
    await shows(page, "#board text", "<img/src=x>");
    await retype(page, "#input", "x y z");
    assert.equal((await page.$$("img, nav b")).length, 0);
    const own = await page.$$eval("optgroup[label='Your work'] option", (options) =>
      options.map((option) => option.value),
    );
    await choose(page, "#works", own[1]);
    assert.deepEqual([own.length, await textIn(page, "#input")], [2, "mine"]);
    await page.goto(linkTo("", "").slice(0, -9));
    await shows(page, "#notes", /This link is damaged/);
  }));

test("a link of the second release opens whole", () => {
  const stored = (/** @type {string} */ name) => readFileSync(join(HERE, "../releases/2", name), "utf8");
  return playground(async (page) => {
    assert.equal(await downloaded(page, "#save"), stored("jugs.puz"));
    assert.equal(await textIn(page, "#input"), "2 4  3 5");
  }, SITE_URL + stored("playground.link").trim());
});

test("a rule that runs away leaves the page alive", () => {
  const spec =
    "puzzle slow\nstate n: 0..2 = 0\nmove go { require count(a in 0..9999, b in 0..9999, c in 0..9999 where a + b + c + n < 0) == 0\n n = 1 }\ngoal n == 1";
  return visit(linkTo(spec, ""), async (page) => {
    await shows(page, "#input-problems", /The rules were stopped after 10 s/);
    await choose(page, "#works", "hanoi");
    await shows(page, "#step", "Start");
  });
});

test("an exported game is played offline on a phone, gives nothing away, and keeps its progress", async () => {
  const file = join(folder, "game.html");
  await playground(async (page) => {
    await choose(page, "#works", "sokoban");
    await retype(page, "#input", `; Yard </script>\n${SOKOBAN}\n; Hall\n#####\n#@$.#\n#####\n`);
    writeFileSync(file, await downloaded(page, "#export"));
  });
  const play = async (/** @type {Page} */ page) => {
    await standsAt(page, "Start", "");
    await shows(page, "#moves", "↑↓→");
    await page.keyboard.press(" ");
    await page.touchscreen.tap(...(await pointOf(page, [1, 1])));
    await standsAt(page, "Move 1: u", "");
    await page.click("#undo");
    await page.touchscreen.touchStart(...(await pointOf(page, [1, 3])));
    await page.touchscreen.touchMove(...(await pointOf(page, [4, 3])));
    await page.touchscreen.touchEnd();
    await standsAt(page, "Move 1: R", "");
    await page.reload();
    await standsAt(page, "Move 1: R", "");
    await page.keyboard.press("ArrowRight");
    await shows(page, "#levels", "1. Yard </script> ✓ 2 moves2. Hall");
    await page.click("#next");
    await shows(page, "#moves", "→");
    await page.click("#run");
    await shows(page, "#standing", "Solved");
    await shows(page, "#levels", /Hall$/);
  };
  await visit(pathToFileURL(file).href, play, PHONE);
});

test("in a game of two the engine replies, and Undo takes back both moves", () =>
  playground(async (page) => {
    await choose(page, "#works", "nim");
    await retype(page, "#input", "2\n2 2");
    await page.click("#moves button");
    await shows(page, "#message", "second replies 1 from row 2.");
    await page.click("#undo");
    await standsAt(page, "Start", "Your move, as first");
  }));

for (const { name, levels, hasValues } of SHIPPED) {
  test(`${name} gets the command line's answers, and its board after random play`, () =>
    playground(async (page) => {
      await choose(page, "#works", name);
      const isPlain = !hasValues && !/Your move/.test(await textOf(page, "#standing"));
      const labels = isPlain ? await playAtRandom(page, 20) : [];
      if (isPlain) assert.equal(await boardOf(page), boardAfter(name, levels[0], labels), labels.join(" "));
      for (const level of levels) {
        await choose(page, "#levels", basename(level, ".in"));
        const cases = await page.$$eval("#cases option", (options) => options.map((option) => option.value));
        const answers = engine(["run", name, level, "--json"])
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line));
        assert.equal(cases.length, answers.length);
        for (const [at, { output, moves }] of answers.entries()) {
          await choose(page, "#cases", cases[at]);
          await page.click("#solve");
          await shows(page, "#output", output);
          await shows(page, "#labels", moves?.join(" ") ?? "This level cannot be solved.");
        }
      }
    }));
}
