// Drives the page that `engine view` writes, and with it the board and the player that the other pages share.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  boardAfter,
  boardOf,
  clickCell,
  drag,
  engine,
  eventually,
  HERE,
  isFirefox,
  PHONE,
  PUZZLES,
  playAtRandom,
  pointOf,
  press,
  SHIPPED,
  SOKOBAN,
  shows,
  standsAt,
  textOf,
  view,
} from "./browser.js";

/** @import { Page } from "puppeteer-core" */

const WATER = "6 4\nABCD\nBCDA\nDABC\nCDAB\n-\n-\n";

/**
 * The graph as a picture, once it is complete.
 * @param {Page} page
 */
async function painted(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.waitForSelector("#map[aria-busy=false]");
  return page.$eval("canvas#map", (map) => map.toDataURL());
}

/**
 * The place on the screen of a pixel of the graph that has one of the style sheet's colours.
 * @param {Page} page
 * @param {string} color
 */
async function spot(page, color) {
  await painted(page);
  return page.$eval(
    "canvas#map",
    (map, color) => {
      map.scrollIntoView({ block: "nearest" });
      const wanted = Number.parseInt(getComputedStyle(map).getPropertyValue(`--${color}`).slice(1), 16) * 256 + 255;
      const pixels = new DataView(
        map.getContext("2d")?.getImageData(0, 0, map.width, map.height).data.buffer ?? new ArrayBuffer(0),
      );
      const { left, top } = map.getBoundingClientRect();
      for (let at = 0; at < map.width * map.height; at++) {
        const place = [left + (at % map.width) / devicePixelRatio, top + at / map.width / devicePixelRatio + 1];
        if (pixels.getUint32(at * 4) === wanted) return /** @type {[number, number]} */ (place.map(Math.round));
      }
      throw new Error(`nothing on the graph is marked as ${color}`);
    },
    color,
  );
}

/** @type {(page: Page) => Promise<void>} */
const boardComesIntoView = (page) =>
  eventually(
    () =>
      page.$eval(".stage", (stage) => [
        stage.getBoundingClientRect().top >= 0,
        stage.getBoundingClientRect().bottom <= innerHeight,
      ]),
    (fits) => assert.deepEqual(fits, [true, true]),
  );

test("keys, buttons and the scrubber step through the solution", () =>
  view(["sokoban"], SOKOBAN, async (page) => {
    await standsAt(page, "Start", "2 moves to go");
    await page.keyboard.press(".");
    await standsAt(page, "Move 1 of 2: R", "1 move to go");
    await page.click("#forward");
    await standsAt(page, "Move 2 of 2: R", "Solved");
    await page.keyboard.press("Home");
    await standsAt(page, "Start", "2 moves to go");
    await page.click("#run");
    await shows(page, "#standing", "Solved");
    await shows(page, "#run", "Play");
    await page.$eval("input#scrubber", (scrubber) => {
      scrubber.value = "1";
      scrubber.dispatchEvent(new Event("input"));
    });
    await standsAt(page, "Move 1 of 2: R", "1 move to go");
  }));

test("a piece slides, and is not drawn anew", () =>
  view(["sokoban"], SOKOBAN, async (page) => {
    const box = await page.$("g[data-symbol='$']");
    assert.equal(await box?.evaluate((box) => box.style.transform), "translate(2px, 2px)");
    await page.click("#forward");
    await shows(page, "#step", /Move 1/);
    assert.equal(await box?.evaluate((box) => box.isConnected && box.style.transform), "translate(3px, 2px)");
  }));

test("Play does not walk back into a dead end that was undone", () =>
  view(["sokoban"], SOKOBAN, async (page) => {
    await page.keyboard.press("ArrowUp");
    await standsAt(page, "Move 1 of 4: u", "3 moves to go");
    await page.keyboard.press("d");
    await shows(page, "#moves", "↓dead end←3 left→5 left");
    await shows(page, "#caption", /^3 legal moves, each with the moves left after it/);
    await page.keyboard.press("s");
    await standsAt(page, "Move 3: D", "Dead end");
    await page.keyboard.down("Control");
    await page.keyboard.press("z");
    await page.keyboard.up("Control");
    await page.keyboard.press(" ");
    await standsAt(page, "Move 6 of 6: R", "Solved");
  }));

test("Space does not press Restart again, and a restart can be undone", () =>
  view(["sokoban"], SOKOBAN, async (page) => {
    await page.keyboard.press("w");
    await shows(page, "#step", /Move 1/);
    await page.click("#restart");
    await page.keyboard.press("z");
    await shows(page, "#step", "Move 1 of 4: u");
    await page.keyboard.press(" ");
    await standsAt(page, "Move 4 of 4: R", "Solved");
    await page.keyboard.press("r");
    await shows(page, "#step", "Start");
  }));

/** @type {[spec: string, input: string, what: string, act: (page: Page) => Promise<void>, label: string][]} */
const GESTURES = [
  ["sokoban", SOKOBAN, "a click beside the player", (page) => clickCell(page, [1, 1]), "u"],
  ["sokoban", SOKOBAN, "a swipe", (page) => drag(page, [5, 1], [5, 3]), "d"],
  ["lightsout", "3 3\n000\n010\n000", "a click on a cell", (page) => clickCell(page, [2, 1]), "1,2"],
  ["tiles", "2 2\n0 1\n3 2\n1 2\n3 0", "a click on a tile", (page) => clickCell(page, [0, 1]), "U"],
  ["hanoi", "3 3", "a drag of a disc", (page) => drag(page, [3, 1], [19, 0]), "1>3"],
  [
    "watersort",
    WATER,
    "two clicks on tubes",
    (page) => clickCell(page, [5, 2]).then(() => clickCell(page, [11, 1])),
    "3>6",
  ],
  ["pancake", "4\n2 4 1 3", "a click on a pancake", (page) => clickCell(page, [4, 2]), "3"],
  ["rushhour", "ooooooooooooAAoooooooooooooooooooooo", "a drag of a car", (page) => drag(page, [0, 2], [3, 2]), "AR3"],
  [
    "klotski",
    "2 3\nA.B\n...\n..A\n...",
    "a click and a key",
    (page) => clickCell(page, [2, 0]).then(() => page.keyboard.press("s")),
    "BD",
  ],
  ["connect", "3 3", "a click on a column", (page) => clickCell(page, [2, 0]), "3"],
];

for (const [spec, input, what, act, label] of GESTURES) {
  test(`in ${spec}, ${what} is the move ${label}`, () =>
    view([spec], input, async (page) => {
      await act(page);
      await shows(page, "#step", new RegExp(`^Move 1.*: ${label}$`));
    }));
}

test("the arrows move a lone bird, though its move also names the bird", () => {
  const level = SHIPPED.find(({ name }) => name === "snakebird")?.levels[0] ?? "";
  const first = engine(["run", "snakebird", level, "--path"]).split("\n")[1][0];
  return view(["snakebird", level], "", async (page) => {
    await page.keyboard.press(
      /** @type {const} */ (["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"])["UDLR".indexOf(first)],
    );
    await shows(page, "#step", new RegExp(`^Move 1 of .*: ${first}$`));
  });
});

test("liquid goes into the tube that the label names", () =>
  view(["watersort"], WATER, async (page) => {
    await press(page, "3>6");
    await eventually(
      () => boardOf(page),
      (board) => assert.match(board, /\|A\|B\|D\|C\|\.\|C\|-/),
    );
  }));

test("a click on the graph shows that state, after a pan and a zoom too", () =>
  view(["sokoban"], SOKOBAN, async (page) => {
    const whole = await painted(page);
    await page.mouse.click(...(await spot(page, "goal")));
    await shows(page, "#standing", "Solved");
    const [x, y] = await spot(page, "node");
    await page.click("#zoom-in");
    const zoomed = await painted(page);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x - 60, y + 30, { steps: 3 });
    await page.mouse.up();
    assert.notEqual(await painted(page), zoomed);
    await page.mouse.click(...(await spot(page, "dead")));
    await shows(page, "#standing", "Dead end");
    await page.click("#zoom-fit");
    await page.click("#restart");
    await shows(page, "#step", "Start");
    assert.equal(await painted(page), whole);
  }));

test("the chart has a bar for each depth", () =>
  view(["hanoi"], "3 3", async (page) => {
    assert.equal((await page.$$("#chart rect")).length, 8);
    await page.keyboard.press("End");
    await shows(page, "#chart-reading", "8 states at depth 7 of 7");
  }));

test("where the page ends, it says so", () =>
  view(["tiles", "--max-states", "20000"], "3 3\n1 2 3 4 5 6 7 0 8\n1 2 3 4 5 6 7 8 0", async (page) => {
    await shows(page, "#notes", /too large to build.*around the solution/);
    // The gap goes round the rim, ever further from the solution.
    for (const key of `d${"ssaawwdd".repeat(4)}`)
      if (!/page ends/.test(await textOf(page, "#message"))) await page.keyboard.type(key, { delay: 20 });
    await shows(page, "#message", /^The page ends here/);
  }));

test("a long list of moves says how many more there are", () =>
  view(["nim"], "2\n20 20", async (page) => {
    await shows(page, "#more", "16 more…");
    await page.click("#more");
    assert.equal((await page.$$("#moves button")).length, 40);
  }));

test("a large board can be zoomed, and a click still finds its cell", () =>
  view(["sokoban"], `${"#".repeat(40)}\n#${" ".repeat(18)}@$.${" ".repeat(17)}#\n${"#".repeat(40)}\n`, async (page) => {
    const width = async () => (await pointOf(page, [20, 1]))[0] - (await pointOf(page, [10, 1]))[0];
    const before = await width();
    await page.click("#board-in");
    assert.ok((await width()) > 1.8 * before);
    await clickCell(page, [18, 1]);
    await shows(page, "#step", /: l$/);
  }));

test("it fits a phone, shows the board of a tapped state, and remembers the theme", () =>
  view(
    ["sokoban"],
    SOKOBAN,
    async (page) => {
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      await page.touchscreen.tap(...(await spot(page, "goal")));
      await shows(page, "#standing", "Solved");
      await boardComesIntoView(page);
      const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const before = await paper();
      await page.$eval("button#theme", (button) => button.click());
      await page.reload();
      assert.notEqual(await paper(), before);
    },
    PHONE,
  ));

test(
  "it follows the dark theme until told otherwise",
  { skip: isFirefox && "Firefox cannot be told to prefer it" },
  () =>
    view(["sokoban"], SOKOBAN, async (page) => {
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
      const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      await eventually(paper, (color) => assert.equal(color, "rgb(18, 20, 25)"));
      await page.click("#theme");
      assert.equal(await paper(), "rgb(244, 242, 237)");
    }),
);

test("the board fits a phone on its side", () =>
  view(["sokoban"], SOKOBAN, boardComesIntoView, { ...PHONE, width: 740, height: 360 }));

test("text that looks like markup stays text", () => {
  const input = readFileSync(join(HERE, "hostile.in"), "utf8");
  const marks = input.replace("\x1b", "\\u{1b}").trim().split("\n");
  return view([join(HERE, "hostile.puz")], input, async (page) => {
    await shows(page, "#about", /<\/script><img/);
    for (const mark of marks) {
      await shows(page, "#board text", mark);
      await shows(page, "#lines", `${mark}\n`);
      await page.keyboard.press("ArrowRight");
    }
    await shows(page, "#step", `Move 2 of 2: ${marks[1]}`);
    assert.equal((await page.$$("img")).length, 0);
  });
});

for (const { name, levels } of SHIPPED.filter(({ hasValues }) => !hasValues)) {
  const flags = ["--max-states", "200000"];
  test(`${name} plays the solution of \`run\`, and draws what the command line draws`, () =>
    view([join(PUZZLES, `${name}.puz`), levels[0], ...flags], "", async (page) => {
      const { moves, winner, best } = JSON.parse(
        engine(["run", name, levels[0], "--json", "--case", "1"]).split("\n")[0],
      );
      for (const [at, label] of (moves ?? []).slice(0, 12).entries()) {
        const before = await textOf(page, "#step");
        await page.keyboard.press(".");
        await eventually(
          () => textOf(page, "#step"),
          (step) => assert.notEqual(step, before),
        );
        assert.equal((await textOf(page, "#step")).split(": ")[1].replace(/, cost.*/, ""), label, `move ${at + 1}`);
      }
      await page.keyboard.press("Home");
      await shows(page, "#step", /^(Start|Choose a start)$/);
      // In a game the command line takes the other side.
      if (winner !== null || best === 0) return;
      const labels = await playAtRandom(page, 8);
      assert.equal(await boardOf(page), boardAfter(name, levels[0], labels), labels.join(" "));
    }));
}
