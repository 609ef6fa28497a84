// Taps, keys, dice and the engine's replies. `playground.test.js` runs these tests.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  clickCell,
  eventually,
  HERE,
  PHONE,
  pointOf,
  press,
  SHIPPED,
  SITE_URL,
  SOKOBAN,
  shows,
  textOf,
} from "./browser.js";
import { linkTo, playground, settled, shipped } from "./playground.js";

/** @import { Page } from "puppeteer-core" */

/** @type {(page: Page) => Promise<(string | null)[]>} */
const labels = (page) => page.$$eval("#moves button", (all) => all.map((own) => own.getAttribute("data-label")));

/** @type {Record<string, string[]>} A level, and then the taps of each move as x,y with its heading. With none, its button is pressed. */
const TAPS = {
  belay: ["A~a\nB~b", "0,0 1,0 = aR"],
  bloxorz: ["1 4\nX..O\n0 0", "2,0 = R"],
  bridge: ["4 2\n1 2 5 10", "0,3 0,1 3,2 = 1+3, cost 5 so far", "6,1 2,2 = 1, cost 6 so far"],
  chute: ["....\n.@.D\n####", "2,1 = R"],
  connect: ["4 4", "2,-1 = 3"],
  crucible: ["1111\n1111", "= start(across)", "2,0 = R2, cost 2 so far"],
  cube2: ["R F", "5,3 = R"],
  cube3: ["R F", "3,5 = F"],
  dungeon: ["2 1 3\nS#E\n\n...\n\n0 0 0", "0,2 = A"],
  fullboard: ["2 3\n...\n...", "0,1 = start(1,0)", "2,1 = R"],
  hanoi: ["3 3", "3,1 11,0 = 1>2", "3,2 19,2 = 1>3"],
  jugs: ["2 4\n3 5", "2,6 = fill1", "1,3 6,2 = 1>2", "8,6 = empty2"],
  keys: ["1 5\na.0A1", "1,0 = L"],
  klotski: ["2 3\nA.B\n...\n..A\n...", "2,0 1,0 = BL"],
  lightsout: ["3 3\n000\n010\n000", "2,1 = 1,2"],
  log: ["4\nB0E0\nB0E0\nB0E0\n0001", "1,0 = R", "1,1 = T"],
  marbles: ["4 6\n######\n#B..R#\n##.O.#\n######", "4,2 = D"],
  merge: ["3\n2 0 0\n0 0 0\n0 0 2", "0,0 2,0 = R"],
  nim: ["2\n3 4", "2,1 = 2-3"],
  pancake: ["7\n3 7 1 5 2 6 4", "7,5 = 6"],
  pegs: ["1 4\noo.o", "0,0 2,0 = 0,0R"],
  queens: ["6", "1,0 = 2"],
  ricochet: ["1 4\n+-+-+-+-+\n|A . * b|\n+-+-+-+-+", "3,0 1,0 = 2L"],
  rushhour: ["ooooooooooooAAoooooooooooooooooooooo", "0,2 4,2 = AR3"],
  snakebird: [".......\n>RF...E\n###..##", "2,1 = R"],
  sokoban: [SOKOBAN, "2,2 = R", "2,1 = u"],
  tiles: ["2 2\n0 1\n3 2\n1 2\n3 0", "0,1 = U"],
  watersort: ["3 2\nAB\nBA\n-", "3,0 5,1 = 2>3"],
};
/** They draw no cells. */
const UNTAPPED = ["catmouse", "knapsack", "ladder", "pig", "ripen", "seek", "snakes"];

test("playing: every shipped puzzle that draws cells has a test of its taps", () => {
  assert.deepEqual([...Object.keys(TAPS), ...UNTAPPED].sort(), SHIPPED.map(({ name }) => name).sort());
});

/** @type {(page: Page) => Promise<string[]>} Each heading from now on, since a reply soon replaces one. */
const watchHeadings = (page) =>
  page.$eval("#step", (step) => {
    const seen = (step.getAttribute("data-seen") ?? "").split("\n");
    const note = () => step.setAttribute("data-seen", `${step.getAttribute("data-seen")}\n${step.textContent}`);
    if (seen.length === 1) new MutationObserver(note).observe(step, { childList: true });
    return seen;
  });

for (const [screen, viewport] of Object.entries({ desktop: undefined, phone: PHONE })) {
  test(`playing: taps make the moves that they mean in every shipped puzzle, on a ${screen}`, () =>
    playground(
      async (page) => {
        for (const [name, [level, ...moves]] of Object.entries(TAPS)) {
          await page.goto(shipped(name, level));
          await shows(page, "#spec .cm-line", `puzzle own extends ${name}`);
          await settled(page);
          await page.click("#dismiss");
          await watchHeadings(page);
          for (const [places, heading] of moves.map((move) => move.split("= "))) {
            const taps = (places.match(/\S+/g) ?? []).map((place) => place.split(",").map(Number));
            if (taps.length === 0) await press(page, heading);
            for (const cell of taps)
              await (viewport ? page.touchscreen.tap(...(await pointOf(page, cell))) : clickCell(page, cell));
            await eventually(
              () => watchHeadings(page),
              (seen) =>
                assert.ok(
                  seen.some((own) => own.endsWith(`: ${heading}`)),
                  `${name}: ${heading} in ${seen}`,
                ),
            );
          }
        }
      },
      SITE_URL,
      viewport,
    ));
}

test("playing: where a spec gives no taps, a doubtful one makes no move", () => {
  const old = (/** @type {string} */ name) => readFileSync(join(HERE, `../releases/2/${name}.puz`), "utf8");
  return playground(
    async (page) => {
      await clickCell(page, [7, 5]);
      await shows(page, "#message", "Now choose where it goes.");
      assert.equal(await textOf(page, "#step"), "Start");
      await page.goto(linkTo(old("hanoi"), "3 3"));
      await shows(page, "#moves", "1>21>3");
      await press(page, "1>2");
      await shows(page, "#step", "Move 1: 1>2");
      // This disc has one move, which the tap on it must not make.
      for (const cell of [
        [3, 2],
        [19, 3],
      ])
        await clickCell(page, cell);
      await shows(page, "#step", "Move 2: 1>3");
    },
    linkTo(old("pancake"), "7\n3 7 1 5 2 6 4"),
  );
});

test("playing: the button of a step keeps its place while others are barred, and a label's direction is an arrow", () =>
  playground(
    async (page) => {
      const place = () => page.$eval("#moves [data-label=R]", (own) => own.getBoundingClientRect().x);
      const before = await place();
      await press(page, "R");
      await shows(page, "#moves", "↑↓←→");
      assert.equal(await place(), before);
      await page.goto(shipped("rushhour", "oooooDoooooDAAoooooooooooooooooooooo"));
      await shows(page, "#moves", "A→1A→2A→3A→4D↓1D↓2D↓3D↓4");
    },
    shipped("sokoban", SOKOBAN),
  ));

test("playing: a spec's keys make its moves, and come before the player's own", () =>
  playground(
    async (page) => {
      await page.keyboard.type("13");
      await shows(page, "#step", "Move 1: 1>3");
      await page.keyboard.type("13");
      await shows(page, "#message", "No move has the keys 13 here.");
      await page.goto(shipped("cube2", "F"));
      await shows(page, "#moves", /U2/);
      await page.keyboard.type("uR");
      await shows(page, "#step", "Move 2: R'");
      await page.goto(shipped("seek", "5 17"));
      await shows(page, "#moves", /×2/);
      await page.keyboard.press("ArrowUp");
      await shows(page, "#step", "Move 1: *2");
    },
    shipped("hanoi", "3 3"),
  ));

test("playing: on a board too large to solve the engine blocks, drops taps while it thinks, and keeps its buttons in order", () =>
  playground(
    async (page) => {
      await shows(page, "#standing", "Your move, as first");
      for (const column of [0, 1, 2, 3]) {
        await clickCell(page, [column, 0]);
        await shows(page, "#standing", "Thinking…");
        await clickCell(page, [6, 0]);
        await shows(page, "#standing", /Your move|Game over/);
        assert.match(await textOf(page, "#step"), new RegExp(`^Move ${2 * column + 2}:`));
        assert.deepEqual(await labels(page), [..."1234567"]);
      }
    },
    shipped("connect", "7 6"),
  ));

test("playing: dice are thrown and not chosen, and the engine plays a game with them", () =>
  playground(
    async (page) => {
      assert.deepEqual(await labels(page), ["throw"]);
      await page.click("#hint");
      await shows(page, "#message", "Try throw.");
      for (const [random, face] of [
        [0.4, 3],
        [0.99, 6],
      ]) {
        await page.evaluate((random) => Object.assign(Math, { random: () => random }), random);
        await press(page, "throw");
        await shows(page, "#message", `The dice give throw(${face}).`);
      }
      await press(page, "hold");
      await shows(page, "#message", "second replies throw(6), throw(6).");
      await shows(page, "#standing", "Game over: second wins");
    },
    shipped("pig", "12"),
  ));
