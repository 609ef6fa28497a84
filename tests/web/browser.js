// What the tests share: a headless browser, the built site on a local server, and the command line.
// BROWSER is "chromium" or "firefox", as a program on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";

/** @import { Page, Viewport } from "puppeteer-core" */

export const HERE = fileURLToPath(new URL(".", import.meta.url));
export const PUZZLES = join(HERE, "../../puzzles");
export const SITE = join(HERE, "../../target/site");
/** Pushing right twice wins. Pushing the box down first ruins the level. */
export const SOKOBAN = "#######\n#     #\n#@$ . #\n#     #\n#######\n";
export const PHONE = { width: 360, height: 740, hasTouch: true, deviceScaleFactor: 2 };
export const folder = mkdtempSync(join(tmpdir(), "puz-web-"));

/** Only a failure takes this long. */
const PATIENCE = Number(process.env.PATIENCE_SECONDS ?? 60) * 1000;
const program = process.env.BROWSER ?? "chromium";
export const isFirefox = program.includes("firefox");
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
const browser = await launch({
  browser: isFirefox ? "firefox" : "chrome",
  executablePath: execFileSync("which", [program], { encoding: "utf8" }).trim(),
  // Chromium will not start as root with its sandbox.
  args: isFirefox ? [] : [...QUIET, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
});

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const server = createServer(({ url }, response) => {
  const name = url?.slice(1) || "index.html";
  if (!readdirSync(SITE).includes(name)) return response.writeHead(404).end();
  response
    .writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" })
    .end(readFileSync(join(SITE, name)));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
export const SITE_URL = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`;

after(async () => {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
});

/**
 * @param {string[]} command
 * @param {string} input
 */
export function engine(command, input = "") {
  const { stdout, stderr, status } = spawnSync(process.env.ENGINE ?? "engine", command, { input, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Each shipped puzzle, with its levels. */
export const SHIPPED = readdirSync(PUZZLES)
  .filter((file) => file.endsWith(".puz"))
  .map((file) => file.replace(/\.puz$/, ""))
  .map((name) => {
    const files = readdirSync(join(PUZZLES, name)).filter((file) => file.endsWith(".in"));
    const hasValues = /^ +(gain|roll) /m.test(readFileSync(join(PUZZLES, `${name}.puz`), "utf8"));
    return { name, hasValues, levels: files.sort().map((file) => join(PUZZLES, name, file)) };
  });

/**
 * Runs `check` on a page in a new profile. It fails on any error in the page, and any request beyond the page's own folder.
 * @param {string} url
 * @param {(page: Page) => Promise<void>} check
 * @param {Viewport} viewport
 */
export async function visit(url, check, viewport = { width: 1280, height: 1000 }) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  /** @type {string[]} */
  const troubles = [];
  const isOwn = (/** @type {string} */ wanted) =>
    /^(blob|data):/.test(wanted) || wanted.startsWith(url.startsWith("file:") ? url : SITE_URL);
  page.on("pageerror", (error) => troubles.push(String(error)));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => isOwn(request.url()) || troubles.push(request.url()));
  try {
    await page.setViewport(viewport);
    await page.goto(url);
    await check(page);
  } finally {
    await context.close();
    assert.deepEqual(troubles, []);
  }
}

/**
 * Runs `check` on the page that `engine view` writes.
 * @param {string[]} command A spec, and any other arguments.
 * @param {string} input
 * @param {(page: Page) => Promise<void>} check
 * @param {Viewport} [viewport]
 */
export function view(command, input, check, viewport) {
  const file = join(folder, "page.html");
  engine(["view", ...command, "-o", file], input);
  const checked = (/** @type {Page} */ page) => shows(page, "#step", /./).then(() => check(page));
  return visit(pathToFileURL(file).href, checked, viewport);
}

/** @type {(page: Page, selector: string) => Promise<string>} */
export const textOf = (page, selector) =>
  page.evaluate((selector) => document.querySelector(selector)?.textContent ?? "", selector);

/**
 * Waits for something to be so, and fails with what it was at the end.
 * @template T
 * @param {() => Promise<T>} look
 * @param {(seen: T) => void} assertion
 */
export async function eventually(look, assertion) {
  for (const deadline = Date.now() + PATIENCE; ; await new Promise((next) => setTimeout(next, 15))) {
    const seen = await look();
    try {
      return assertion(seen);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** @type {(page: Page, selector: string, wanted: string | RegExp) => Promise<void>} */
export const shows = (page, selector, wanted) =>
  eventually(
    () => textOf(page, selector),
    (text) => (typeof wanted === "string" ? assert.equal(text, wanted) : assert.match(text, wanted)),
  );

/** @type {(page: Page, step: string, standing: string) => Promise<void>} */
export const standsAt = (page, step, standing) =>
  shows(page, "#step", step).then(() => shows(page, "#standing", standing));

/** @type {(page: Page, label: string) => Promise<void>} */
export const press = (page, label) =>
  page.evaluate((label) => {
    document.getElementById("more")?.click();
    const buttons = [...document.querySelectorAll("#moves button")];
    /** @type {HTMLElement} */ (buttons.find((button) => button.getAttribute("data-label") === label)).click();
  }, label);

/**
 * Where the middle of a cell is on the screen.
 * @param {Page} page
 * @param {number[]} cell An x and a y, from the picture's corner.
 * @returns {Promise<[number, number]>}
 */
export function pointOf(page, cell) {
  return page.$eval(
    "svg#board",
    (board, [x, y]) => {
      board.scrollIntoView({ block: "nearest" });
      const point = new DOMPoint(x + 0.5, y + 0.5).matrixTransform(board.getScreenCTM() ?? undefined);
      return /** @type {[number, number]} */ ([Math.round(point.x), Math.round(point.y)]);
    },
    cell,
  );
}

/** @type {(page: Page, cell: number[]) => Promise<void>} */
export const clickCell = async (page, cell) => page.mouse.click(...(await pointOf(page, cell)));

/** @type {(page: Page, from: number[], to: number[]) => Promise<void>} */
export async function drag(page, from, to) {
  await page.mouse.move(...(await pointOf(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await pointOf(page, to)), { steps: 3 });
  await page.mouse.up();
}

/**
 * The symbol on top in each cell of the board, and then the lines under it, all without blanks.
 * @param {Page} page
 */
export function boardOf(page) {
  return page.evaluate(() => {
    const sprites = [...document.querySelectorAll("#board [data-symbol]")].reverse().map((group) => {
      const { e, f } = new DOMMatrix(/** @type {SVGElement} */ (group).style.transform);
      const covers = (/** @type {number} */ x, /** @type {number} */ y) =>
        group.querySelector("path")?.isPointInFill(new DOMPoint(x + 0.5 - e, y + 0.5 - f));
      return { covers, symbol: group.getAttribute("data-symbol") };
    });
    const layers = [...document.querySelectorAll("#board > rect")].map((floor) => {
      const [left, top, width, height] = ["x", "y", "width", "height"].map((name) => Number(floor.getAttribute(name)));
      const symbolAt = (/** @type {unknown} */ _, /** @type {number} */ at) =>
        sprites.find(({ covers }) => covers(left + (at % width), top + Math.floor(at / width)))?.symbol ?? ".";
      return Array.from({ length: width * height }, symbolAt).join("");
    });
    return `${layers.join("")}${document.getElementById("lines")?.textContent}`.replace(/\s/g, "");
  });
}

/**
 * The same for the board that the command line draws after these moves.
 * @param {string} spec
 * @param {string} level
 * @param {string[]} labels
 */
export function boardAfter(spec, level, labels) {
  const frames = engine(["play", spec, level, "--max-states", "1"], labels.join(" ")).split(
    new RegExp(`^${spec}.*: .*move.*\\n`, "m"),
  );
  const drawing = frames[frames.length - 1].replace(/^(moves: |No hint|Solved|The level).*/ms, "");
  return (drawing.startsWith("+-") ? drawing.replace(/[-+|]/g, "") : drawing).replace(/\s/g, "");
}

/**
 * Makes random moves that the page offers, and gives their labels.
 * @param {Page} page
 * @param {number} count
 */
export async function playAtRandom(page, count) {
  const labels = [];
  for (
    let seed = 7;
    labels.length < count && !/Solved/.test(await textOf(page, "#standing"));
    seed = (seed * 48271) % 2147483647
  ) {
    const offered = await page.$$eval("#moves button:not(.beyond, #more)", (buttons) =>
      buttons.map((button) => button.getAttribute("data-label") ?? ""),
    );
    if (offered.length === 0) break;
    const before = await textOf(page, "#step");
    labels.push(offered[seed % offered.length]);
    await press(page, labels[labels.length - 1]);
    await eventually(
      () => textOf(page, "#step"),
      (step) => assert.notEqual(step, before),
    );
  }
  return labels;
}
