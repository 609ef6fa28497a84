// The playground loses no work. `playground.test.js` runs these tests.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, HERE, PHONE, PUZZLES, SITE_URL, SOKOBAN, shows, textOf } from "./browser.js";
import {
  choose,
  control,
  downloaded,
  downloadedBytes,
  holds,
  linkTo,
  open,
  playground,
  reload,
  retype,
  secondTab,
  settled,
  textIn,
} from "./playground.js";

/** @import { Page } from "puppeteer-core" */

const OWN = "optgroup[label='Your work']";
const COUNTER = "puzzle counter\ninput { target: 1..=9 }\nstate n: 1..=9 = 1\nmove add { n += 1 }\ngoal n == target\n";

/** @type {(page: Page, list: string) => Promise<string[]>} */
const labels = (page, list) => page.$$eval(`${list} option`, (options) => options.map(({ text }) => text));

/** @type {(page: Page) => Promise<string[]>} */
const titles = async (page) => (await labels(page, OWN)).map((label) => label.split(",")[0]);

/** @type {(page: Page, id: string, name: string) => Promise<void>} */
async function rename(page, id, name) {
  page.once("dialog", (dialog) => dialog.accept(name));
  await page.click(id);
}

/** @type {(page: Page, selector: string) => Promise<boolean>} */
const isInSight = (page, selector) =>
  page.$eval(selector, (element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return top >= 0 && bottom > top && bottom <= innerHeight && left >= 0 && right <= innerWidth;
  });

/** @type {(page: Page) => Promise<void>} */
const fillStorage = (page) =>
  page.evaluate(() => {
    for (let size = 1 << 22, count = 0; size > 0; count++) {
      try {
        localStorage.setItem(`filler ${count}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });

test("keeping: a downloaded work opens whole, with its names, and changes no other", () =>
  playground(async (page) => {
    await open(page, { "counter.puz": COUNTER, "z.in": "2", "b.in": "3", "c.in": "4" });
    const names = ["Über / <b>all</b>", "a b", "A?b"];
    for (const [at, old] of ["z", "b", "c"].entries()) {
      await choose(page, "#levels", old);
      await rename(page, "#rename", names[at]);
    }
    await rename(page, "#retitle", "My <i>first</i>!");
    const zip = await downloadedBytes(page, "#download");
    await playground(async (other) => {
      await retype(other, "#input", "mine");
      const before = await other.evaluate(() => Object.entries(localStorage).find(([key]) => /work:/.test(key)) ?? []);
      await open(other, { "work.zip": zip });
      await reload(other);
      assert.deepEqual([(await titles(other))[0], await labels(other, "#levels")], ["My <i>first</i>!", names]);
      assert.equal(await textIn(other, "#spec"), COUNTER);
      for (const [at, name] of names.entries())
        await choose(other, "#levels", name).then(() => holds(other, "#input", `${at + 2}`));
      assert.equal(await other.evaluate((key) => localStorage.getItem(key), before[0] ?? ""), before[1]);
      await open(other, { "cut.zip": zip.subarray(0, 99) });
      await shows(other, "#notes", /cut.zip cannot be opened/);
      await open(other, { "renamed.in": zip });
      await shows(other, "#notes", /renamed.in is not text/);
      assert.deepEqual(await labels(other, "#levels"), names);
    });
  }));

test("keeping: a spec opened alone gets no blank level in the way of Solve and Export", () =>
  playground(async (page) => {
    for (const [name, output] of [
      ["jugs", "6"],
      ["sokoban", /^\d+$/],
    ]) {
      await open(page, { [`${name}.puz`]: readFileSync(join(PUZZLES, `${name}.puz`)) });
      await page.click("#solve");
      await shows(page, "#output", output);
    }
    await open(page, { "counter.puz": COUNTER });
    await shows(page, "#notes", /came with no level/);
    await open(page, { "three.in": "3" });
    assert.deepEqual([await labels(page, "#levels"), await textOf(page, "#notes")], [["three"], ""]);
    await page.click("#solve");
    await shows(page, "#output", "2");
    await open(page, { "blank.in": "" });
    assert.match(await downloaded(page, "#export"), /"inputs":\["3"\]/);
  }));

test("keeping: New begins another work, which can be named, and the list says what was downloaded", () =>
  playground(async (page) => {
    await page.evaluate(() => {
      navigator.storage.persist = async () => Boolean(Object.assign(document, { title: "asked" }));
    });
    await page.click("#new");
    await settled(page);
    await page.click("#solve");
    await shows(page, "#output", "5");
    assert.equal(await page.title(), "asked");
    await page.click("#new");
    assert.deepEqual(await titles(page), ["untitled #2", "untitled"]);
    await rename(page, "#retitle", "Maze");
    await retype(page, "#spec", "puzzle other");
    await shows(page, "#backup", "Maze: never downloaded");
    await downloaded(page, "#download");
    await reload(page);
    assert.match((await labels(page, OWN)).join("\n"), /^Maze, .*, downloaded\nuntitled, .*, never downloaded$/);
    await retype(page, "#input", "1");
    await shows(page, "#backup", "Maze: changed since its download");
  }));

test("keeping: Undo reaches back past a reload, in the spec and in each level", () =>
  playground(async (page) => {
    await open(page, { "counter.puz": COUNTER, "a.in": "2", "b.in": "3" });
    await retype(page, "#spec", "x");
    await choose(page, "#levels", "b");
    await retype(page, "#input", "7");
    await reload(page);
    await page.click("#spec .cm-line");
    await control(page, "z");
    await holds(page, "#spec", COUNTER);
    await page.click("#input .cm-line");
    await control(page, "z");
    await holds(page, "#input", "3");
    await choose(page, "#levels", "a");
    await page.click("#input .cm-line");
    await control(page, "z");
    await holds(page, "#input", "2");
  }));

test("keeping: each tab reloads its own work, and follows the other's changes to it", () =>
  playground(async (page) => {
    await open(page, { "counter.puz": COUNTER, "a.in": "2" });
    const tab = await secondTab(page);
    await settled(tab);
    await retype(tab, "#input", "3");
    await page.bringToFront();
    await holds(page, "#input", "3");
    await retype(page, "#input", "4");
    await tab.bringToFront();
    await holds(tab, "#input", "4");
    assert.deepEqual(await titles(tab), ["counter"]);
    await choose(tab, "#works", "nim");
    await page.bringToFront();
    await reload(page);
    assert.equal(await textIn(page, "#spec"), COUNTER);
  }));

test("keeping: changes that cross are both kept, under two names, and the user is told", () =>
  playground(async (page) => {
    await open(page, { "counter.puz": COUNTER, "a.in": "2" });
    // A page hears nothing of what it stores itself, so this is a change whose news has not come yet.
    await page.evaluate(() => {
      const [key, text] = Object.entries(localStorage).find(([key]) => key.startsWith("puz:work:")) ?? [""];
      localStorage.setItem(key, JSON.stringify({ ...JSON.parse(text), edited: 1 }));
    });
    await page.type("#input .cm-content", "34", { delay: 20 });
    await shows(page, "#notes", /Both versions are kept/);
    assert.deepEqual(await titles(page), ["counter (copy)", "counter"]);
  }));

test("keeping: a work and a .zip of the second release open whole", () =>
  playground(async (page) => {
    const spec = readFileSync(join(HERE, "../releases/2/jugs.puz"), "utf8");
    const levels = [
      { name: "one of two", text: "2 4\n3 5" },
      { name: "another", text: "1 1\n1" },
    ];
    await page.evaluate(
      (work) => {
        const stored = { works: ["1-2"], open: "1-2", "work:1-2": work };
        for (const [key, value] of Object.entries(stored)) localStorage.setItem(`puz:${key}`, JSON.stringify(value));
      },
      { name: "jugs", spec, levels, id: "1-2", edited: 1700000000000 },
    );
    const tab = await secondTab(page);
    await holds(tab, "#input", levels[0].text);
    assert.deepEqual([await downloaded(tab, "#save"), await labels(tab, "#levels")], [spec, ["one of two", "another"]]);
    await retype(tab, "#input", "1");
    assert.deepEqual(await titles(tab), ["jugs"]);
    await open(tab, { "jugs.zip": readFileSync(join(HERE, "release-2-jugs.zip")) });
    await holds(tab, "#input", levels[0].text);
    assert.deepEqual([await downloaded(tab, "#save"), await labels(tab, "#levels")], [spec, ["one_of_two", "another"]]);
  }));

for (const [screen, viewport] of Object.entries({ laptop: { width: 1280, height: 600 }, phone: PHONE })) {
  test(`keeping: errors are in sight on a ${screen}`, () =>
    playground(
      async (page) => {
        const failing = (/** @type {number} */ at) => COUNTER.replace("n += 1", `n += 1 + 0 / (n - ${at})`);
        await open(page, { "counter.puz": failing(1), "a.in": "5" });
        await shows(page, "#mistake", /zero.*spec.puz:4/);
        assert.ok(await isInSight(page, "#mistake"));
        await page.click("#mistake button");
        assert.ok(await isInSight(page, "#input-problems"));
        await open(page, { "counter.puz": failing(2), "a.in": "5" });
        await shows(page, "#mistake", "");
        await page.$eval("#moves button", (button) => button.click());
        await shows(page, "#mistake", /zero/);
        await retype(page, "#spec", "puzzle");
        await shows(page, "#mistake", /spec.puz:1/);
        assert.ok(await isInSight(page, "#mistake"));
      },
      SITE_URL,
      viewport,
    ));
}

test("keeping: full storage is in sight, and nothing drops the changes unasked", () =>
  playground(
    async (page) => {
      await choose(page, "#works", "sokoban");
      await fillStorage(page);
      await retype(page, "#input", SOKOBAN);
      assert.ok(await isInSight(page, "#unstored"));
      let asked = 0;
      page.on("dialog", (dialog) => dialog.dismiss().then(() => asked++));
      const ways = [
        () => page.select("#works", "nim"),
        () => page.click("#new"),
        () => open(page, { "counter.puz": COUNTER }),
        () => page.evaluate((link) => location.assign(link), linkTo(COUNTER, "1")),
      ];
      for (const [at, leave] of ways.entries()) {
        await leave();
        await eventually(
          async () => asked,
          (count) => assert.equal(count, at + 1),
        );
        assert.equal(await textIn(page, "#input"), SOKOBAN);
      }
      assert.ok(await page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true }))));
      await downloaded(page, "#rescue");
      await choose(page, "#works", "nim");
      assert.deepEqual([asked, await isInSight(page, "#unstored")], [ways.length, false]);
    },
    SITE_URL,
    { width: 1280, height: 600 },
  ));

test("keeping: histories give way to a work when room runs out", () =>
  playground(async (page) => {
    await choose(page, "#works", "sokoban");
    await retype(page, "#spec", "x");
    await fillStorage(page);
    await page.click("#new");
    await reload(page);
    assert.deepEqual([await titles(page), await textOf(page, "#mistake")], [["untitled", "sokoban"], ""]);
  }));
