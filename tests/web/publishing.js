// What a player of an exported game sees. `playground.test.js` runs these tests.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { engine, folder, PHONE, SITE, SITE_URL, SOKOBAN, shows, standsAt, textOf, view, visit } from "./browser.js";
import { playground } from "./playground.js";

/** @import { Page } from "puppeteer-core" */

const SPEC = `/// For the programmer.
puzzle yard extends sokoban
about {
  title "The <b>yard</b>"
  author "Ann"
  help "Push the box."
  message 1 "Good morning."
  message "b" "Nearly </script> there."
  ending "All tidy."
}
`;

function game() {
  const [spec, levels, file] = ["story.puz", "story", "story.html"].map((name) => join(folder, name));
  mkdirSync(levels, { recursive: true });
  writeFileSync(spec, SPEC);
  writeFileSync(join(levels, "a.in"), SOKOBAN);
  writeFileSync(join(levels, "b.in"), "#####\n#@$.#\n#####\n");
  engine(["view", "--game", spec, levels, "--site", SITE, "-o", file]);
  return pathToFileURL(file).href;
}

test("publishing: a game from the command line has its words, its messages and an ending, and needs only keys", () =>
  visit(game(), async (page) => {
    await shows(page, "#banner", "Good morning.Play");
    assert.deepEqual(
      [await page.title(), await textOf(page, "#level"), await textOf(page, "#about")],
      ["The <b>yard</b>", "by Ann", "Push the box."],
    );
    assert.doesNotMatch(await textOf(page, "#board"), /[@$]/);
    await page.keyboard.press("Enter");
    await shows(page, "#banner", "");
    await page.keyboard.type("dd");
    await shows(page, "#banner", "Next level");
    await page.keyboard.type("az");
    await standsAt(page, "Move 1: R", "");
    await page.keyboard.type("d");
    await shows(page, "#banner", "Next level");
    await shows(page, "#moves", "");
    assert.equal(await page.$(".stage #banner"), null, "the button hides nothing that the level shows");
    await page.keyboard.press("Enter");
    await shows(page, "#banner", "Nearly </script> there.Play");
    await page.keyboard.press("Enter");
    await page.keyboard.type("d");
    await shows(page, "#banner", "The endAll tidy.2 levels, in 3 moves at your best.Close");
  }));

/** @param {Page} page */
async function fillsTheScreen(page) {
  await shows(page, "#step", "Start");
  const edges = (/** @type {string} */ part) =>
    page.$eval(part, (own) => [
      own.getBoundingClientRect().top / innerHeight,
      own.getBoundingClientRect().bottom / innerHeight,
    ]);
  const [[top, bottom], [, end]] = [await edges(".stage"), await edges("#moves")];
  assert.ok(bottom - top > 0.4 && end > 0.9 && end <= 1, `${[top, bottom, end]}`);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

test("publishing: on a phone, the board and its controls fill the first screen of every page", async () => {
  await visit(game(), fillsTheScreen, PHONE);
  await view(["sokoban"], SOKOBAN, fillsTheScreen, PHONE);
  await playground(fillsTheScreen, SITE_URL, PHONE);
});
