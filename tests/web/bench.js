// Times Solve in the playground against `engine run --path --threads 1`, in turn, and takes the best of a few rounds.
// `ENGINE=../../target/release/engine BROWSER=chromium node bench.js`, once `engine/web/build` has run.

import { test } from "node:test";
import { engine, shows, textOf } from "./browser.js";
import { playground, shipped } from "./playground.js";

const ROUNDS = 3;
const LEVELS = {
  hanoi: "13 4",
  tiles: "4 4\n5 1 7 3\n9 2 11 4\n13 6 15 8\n0 10 14 12\n12 1 10 2\n7 11 4 14\n5 0 9 15\n8 13 6 3",
  connect: "6 4",
  queens: "14",
  sokoban: "##########\n#        #\n# $ $ $  #\n#  ## $  #\n# $ @ ## #\n#  $     #\n# ...... #\n##########",
  cube3: "R U F2 L' D B R2 U' F L2 D'",
};

test("the browser against the command line", async () => {
  const rows = [];
  for (const [name, level] of Object.entries(LEVELS)) {
    let [native, browser] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      const { output, stats } = JSON.parse(engine(["run", name, "--json", "--path", "--threads", "1"], level));
      native = Math.min(native, stats.seconds);
      // Each round has a new page, so the browser's own compiling counts.
      await playground(
        async (page) => {
          await page.click("#solve");
          await page.waitForSelector("#output", { timeout: 0 });
          await shows(page, "#output", output);
          browser = Math.min(browser, Number(/([\d.]+) s$/.exec(await textOf(page, "#progress"))?.[1]));
        },
        shipped(name, level),
      );
    }
    rows.push(`| ${name} | ${native.toFixed(2)} s | ${browser.toFixed(2)} s | ${(browser / native).toFixed(1)} |`);
  }
  console.log(["| Puzzle | Command line | Browser | Ratio |", "| --- | --- | --- | --- |", ...rows].join("\n"));
});
