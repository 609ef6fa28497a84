// The painter writes where the pointer went, and nowhere else. `playground.test.js` runs these tests.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, SOKOBAN, shows } from "./browser.js";
import { control, holds, linkTo, playground, retype, settled, textIn } from "./playground.js";

/** @import { Page } from "puppeteer-core" */

const LINK = linkTo("puzzle yard extends sokoban", SOKOBAN);
const WALLED = SOKOBAN.replace("#@$ . #", "#######");

/** @type {(page: Page, column: number, row: number) => Promise<[number, number]>} */
const pointAt = (page, column, row) =>
  page.$eval(`.canvas b:nth-child(${row * 7 + column + 1})`, (cell) => {
    const { x, y, width, height } = cell.getBoundingClientRect();
    return /** @type {[number, number]} */ ([x + width / 2, y + height / 2].map(Math.round));
  });

/** @type {(page: Page) => Promise<void>} */
const showCanvas = (page) => page.$eval(".canvas", (canvas) => canvas.scrollIntoView({ block: "center" }));

test("painting: a stroke that raises an error moves nothing, skips no cell, and is undone as one", () =>
  playground(async (page) => {
    await showCanvas(page);
    const [start, end] = [await pointAt(page, 1, 2), await pointAt(page, 5, 2)];
    await page.mouse.move(...start);
    await page.mouse.down();
    await settled(page);
    await page.mouse.move(...end);
    await page.mouse.up();
    await holds(page, "#input", WALLED);
    await shows(page, "#input-problems", /player/);
    assert.deepEqual(await pointAt(page, 1, 2), start);
    await page.mouse.click(...(await pointAt(page, 1, 1)));
    await holds(page, "#input", WALLED.replace("#     #", "##    #"));
    for (const text of [WALLED, SOKOBAN]) await control(page, "z").then(() => holds(page, "#input", text));
    await control(page, "y");
    await holds(page, "#input", WALLED);
  }, LINK));

test("painting: a finger's quick stroke skips no cell", () =>
  playground(
    async (page) => {
      await showCanvas(page);
      await page.touchscreen.touchStart(...(await pointAt(page, 1, 2)));
      await page.touchscreen.touchMove(...(await pointAt(page, 5, 2)));
      await page.touchscreen.touchEnd();
      await holds(page, "#input", WALLED);
    },
    LINK,
    PHONE,
  ));

test("painting: nothing is written while an error in the spec hides where the cells are", () =>
  playground(async (page) => {
    await retype(page, "#spec", "puzzle yard extends");
    await retype(page, "#input", `; A long title\n\n${SOKOBAN}`);
    const paint = () => showCanvas(page).then(async () => page.mouse.click(...(await pointAt(page, 3, 1))));
    await paint();
    await settled(page);
    assert.equal(await textIn(page, "#input"), `; A long title\n\n${SOKOBAN}`);
    await retype(page, "#spec", "puzzle yard extends sokoban");
    await paint();
    await holds(page, "#input", `; A long title\n\n${SOKOBAN.replace("#     #", "#  #  #")}`);
  }, LINK));
