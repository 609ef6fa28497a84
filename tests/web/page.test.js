// Drives the page that `engine view` writes, in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

const HERE = fileURLToPath(new URL(".", import.meta.url));
const PUZZLES = join(HERE, "../../puzzles");
/** Pushing right twice wins. Pushing the box down first ruins the level. */
const SOKOBAN = "#######\n#     #\n#@$ . #\n#     #\n#######\n";

const folder = mkdtempSync(join(tmpdir(), "puz-page-"));
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Runs `check` on the page of a level. It fails on any error in the page, and any request for another file.
 * @param {string[]} command A spec, and any other arguments.
 * @param {string} input
 * @param {(page: Page) => Promise<void>} check
 * @param {BrowserContextOptions} options
 */
async function visit(command, input, check, options = {}) {
  const file = join(folder, "page.html");
  execFileSync(process.env.ENGINE ?? "engine", ["view", ...command, "-o", file], { input, stdio: "pipe" });
  const [page, url] = [await browser.newPage(options), pathToFileURL(file).href];
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => request.url() !== url && troubles.push(request.url()));
  try {
    await page.goto(url);
    await painted(page);
    await check(page);
  } finally {
    await page.close();
    assert.deepEqual(troubles, []);
  }
}

/**
 * The graph as a picture, once it is complete.
 * @param {Page} page
 */
async function painted(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.waitForSelector("#map[aria-busy=false]");
  return page.locator("#map").evaluate((/** @type {HTMLCanvasElement} */ map) => map.toDataURL());
}

/**
 * The place on the graph of a pixel that has one of the style sheet's colours.
 * @param {Page} page
 * @param {string} color
 */
function spot(page, color) {
  return page.locator("#map").evaluate((/** @type {HTMLCanvasElement} */ map, color) => {
    const wanted = Number.parseInt(getComputedStyle(map).getPropertyValue(`--${color}`).slice(1), 16) * 256 + 255;
    const pixels = new DataView(
      map.getContext("2d")?.getImageData(0, 0, map.width, map.height).data.buffer ?? new ArrayBuffer(0),
    );
    const matches = (/** @type {number} */ at) => pixels.getUint32(at * 4) === wanted;
    for (let at = 0; at < map.width * map.height; at++) {
      if (matches(at)) return { x: (at % map.width) / devicePixelRatio, y: at / map.width / devicePixelRatio + 1 };
    }
    throw new Error(`nothing on the graph is marked as ${color}`);
  }, color);
}

/** @param {Page} page */
async function progress(page) {
  return `${await page.textContent("#step")} / ${await page.textContent("#standing")}`;
}

test("keys, buttons and the scrubber step through the solution", () =>
  visit(["sokoban"], SOKOBAN, async (page) => {
    assert.equal(await progress(page), "Start / 2 moves to go");
    await page.keyboard.press("ArrowRight");
    assert.equal(await progress(page), "Move 1 of 2: R / 1 move to go");
    await page.locator("#scrubber").fill("2");
    assert.equal(await progress(page), "Move 2 of 2: R / Solved");
    await page.click("#back");
    await page.keyboard.press("Home");
    assert.equal(await progress(page), "Start / 2 moves to go");
    await page.click("#run");
    await page.waitForSelector("#standing.goal");
    assert.equal(await page.getAttribute("#run", "aria-pressed"), "false");
  }));

test("a piece slides, and is not drawn anew", () =>
  visit(["sokoban"], SOKOBAN, async (page) => {
    const box = await page.locator("#board .piece", { hasText: "$" }).elementHandle();
    assert.equal(await box?.evaluate((box) => box.style.transform), "translate(2px, 2px)");
    const motion = await box?.evaluate((box) => {
      document.getElementById("forward")?.click();
      return [box.style.transform, box.getAnimations().length];
    });
    assert.deepEqual(motion, ["translate(3px, 2px)", 1]);
  }));

test("one can play off the solution, into a dead end, and back", () =>
  visit(["sokoban"], SOKOBAN, async (page) => {
    await page.keyboard.press("w");
    assert.equal(await progress(page), "Move 1 of 4: u / 3 moves to go");
    await page.keyboard.press("d");
    assert.deepEqual(await page.locator("#moves button").allTextContents(), ["Ddead end", "l3", "r5"]);
    await page.click("#moves .dead");
    assert.equal(await progress(page), "Move 3 of 3: D / Dead end");
    await page.click("#reset");
    assert.equal(await progress(page), "Start / 2 moves to go");
  }));

test("a click on the graph shows that state, after a pan and a zoom too", () =>
  visit(["sokoban"], SOKOBAN, async (page) => {
    const [map, whole] = [page.locator("#map"), await painted(page)];
    await map.click({ position: await spot(page, "goal") });
    assert.equal(await page.textContent("#standing"), "Solved");
    const { x, y, width, height } = (await map.boundingBox()) ?? assert.fail();
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.wheel(0, -200);
    const zoomed = await painted(page);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 - 60, y + height / 2 + 30, { steps: 3 });
    await page.mouse.up();
    assert.notEqual(await painted(page), zoomed);
    assert.equal(await page.textContent("#standing"), "Solved");
    await map.click({ position: await spot(page, "dead") });
    assert.equal(await page.textContent("#standing"), "Dead end");
    await page.click("#zoom-fit");
    await page.click("#reset");
    await page.mouse.move(0, 0);
    assert.equal(await painted(page), whole);
  }));

test("the chart has a bar for each depth", () =>
  visit(["hanoi"], "3 3", async (page) => {
    assert.equal(await page.locator("#chart rect").count(), 8);
    await page.keyboard.press("End");
    assert.equal(await page.textContent("#chart-reading"), "8 states at depth 7 of 7");
  }));

test("a graph that is too large says so, and still plays its solution", () =>
  visit(["pancake", "--max-states", "2000"], "9\n2 4 6 8 1 3 5 7 9", async (page) => {
    assert.match((await page.textContent("#notes")) ?? "", /too large to build.*around the solution/);
    await page.keyboard.press("End");
    assert.equal(await page.textContent("#standing"), "Solved");
  }));

test("it fits a phone, and follows the dark theme until told otherwise", () =>
  visit(
    ["sokoban"],
    SOKOBAN,
    async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(await paper(), "rgb(18, 20, 25)");
      await page.locator("#map").tap({ position: await spot(page, "goal") });
      assert.equal(await page.textContent("#standing"), "Solved");
      await page.tap("#theme");
      assert.equal(await paper(), "rgb(244, 242, 237)");
    },
    {
      viewport: { width: 360, height: 740 },
      isMobile: true,
      hasTouch: true,
      deviceScaleFactor: 2,
      colorScheme: "dark",
    },
  ));

test("text that looks like markup stays text", () => {
  const input = readFileSync(join(HERE, "hostile.in"), "utf8");
  const marks = input.replace("\x1b", "\\u{1b}").trim().split("\n");
  return visit([join(HERE, "hostile.puz")], input, async (page) => {
    assert.match((await page.textContent("#about")) ?? "", /<\/script><img/);
    for (const mark of marks) {
      assert.equal(await page.textContent("#board text"), mark);
      assert.equal(await page.textContent("#lines"), `${mark}\n`);
      await page.keyboard.press("ArrowRight");
    }
    assert.equal(await page.textContent("#step"), `Move 2 of 2: ${marks[1]}`);
    assert.equal(await page.locator("img").count(), 0);
  });
});

for (const spec of readdirSync(PUZZLES).filter((name) => name.endsWith(".puz"))) {
  const levels = join(PUZZLES, spec.replace(/\.puz$/, ""));
  const level = readdirSync(levels)
    .filter((name) => name.endsWith(".in"))
    .sort()[0];
  test(`${spec} is drawn, and its solution plays`, () =>
    visit([join(PUZZLES, spec), join(levels, level), "--max-states", "100000"], "", async (page) => {
      const before = await page.innerHTML(".stage");
      const isSolvable = (await page.textContent("#standing")) !== "Dead end";
      const hasMoves = await page.isEnabled("#run");
      await page.keyboard.press("End");
      assert.equal(await page.textContent("#standing"), isSolvable ? "Solved" : "Dead end");
      assert.equal((await page.innerHTML(".stage")) !== before, hasMoves);
    }));
}
