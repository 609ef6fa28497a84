// What the tests of the playground share.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import { eventually, folder, SITE_URL, visit } from "./browser.js";

/** @import { KeyInput, Page, Viewport } from "puppeteer-core" */

/** @type {(page: Page) => Promise<unknown>} */
export const settled = (page) => page.waitForSelector("body[aria-busy=false]");

/** @type {(check: (page: Page) => Promise<void>, url?: string, viewport?: Viewport) => Promise<void>} */
export const playground = (check, url = SITE_URL, viewport = undefined) =>
  visit(url, (page) => settled(page).then(() => check(page)), viewport);

/** @type {(page: Page, id: string, value: string) => Promise<unknown>} */
export const choose = (page, id, value) => page.select(id, value).then(() => settled(page));

/** @type {(page: Page, id: string) => Promise<string>} */
export const textIn = (page, id) =>
  page.$$eval(`${id} .cm-line`, (lines) => lines.map((line) => line.textContent).join("\n"));

/** @type {(spec: string, text: string) => string} */
export const linkTo = (spec, text) =>
  `${SITE_URL}#puzzle=${deflateRawSync(JSON.stringify({ name: "<b>sent</b>", spec, levels: [{ name: "<img src=x>", text }] })).toString("base64url")}`;

/** @type {(name: string, level: string) => string} A link to a shipped puzzle with this level. */
export const shipped = (name, level) => linkTo(`puzzle own extends ${name}`, level);

/**
 * @param {Page} page
 * @param {string} id
 * @param {string} text
 */
export async function retype(page, id, text) {
  await page.click(`${id} .cm-line`);
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.type(text);
  await settled(page);
}

/**
 * What a click on a button downloads.
 * @param {Page} page
 * @param {string} id
 */
export async function downloadedBytes(page, id) {
  /** @type {(button: Element) => Promise<string>} */
  const intercept = (button) =>
    new Promise((resolve) => {
      URL.createObjectURL = (blob) => {
        const reader = new FileReader();
        reader.onload = () => resolve(String(reader.result));
        reader.readAsDataURL(/** @type {Blob} */ (blob));
        return "";
      };
      HTMLAnchorElement.prototype.click = () => {};
      /** @type {HTMLElement} */ (button).click();
    });
  return Buffer.from((await page.$eval(id, intercept)).split(",")[1], "base64");
}

/** @type {(page: Page, id: string) => Promise<string>} */
export const downloaded = (page, id) => downloadedBytes(page, id).then(String);

/** @type {(page: Page, id: string, text: string) => Promise<void>} */
export const holds = (page, id, text) =>
  eventually(
    () => textIn(page, id),
    (seen) => assert.equal(seen, text),
  );

/** @type {(page: Page) => Promise<unknown>} */
export const reload = (page) => page.reload().then(() => settled(page));

/** @type {(page: Page, key: KeyInput) => Promise<void>} */
export async function control(page, key) {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

/** @type {(page: Page, files: Record<string, string | Uint8Array>) => Promise<void>} */
export async function open(page, files) {
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
  await (await page.$("input#files"))?.uploadFile(...Object.keys(files).map((name) => join(folder, name)));
  await page.waitForFunction(
    () => /** @type {HTMLInputElement} */ (document.getElementById("files")).files?.length === 0,
  );
  await settled(page);
}

/**
 * Another tab on the same address, with the same storage.
 * @param {Page} page
 */
export async function secondTab(page) {
  const tab = await page.browserContext().newPage();
  await tab.setViewport(page.viewport());
  await tab.goto(page.url());
  return tab;
}
