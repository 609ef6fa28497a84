// Writes the scripts, style and pages of the site to a folder, given that and the folder that Cargo has built. `build` runs it.

import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { writeManual } from "./manual.js";

const [site, built] = process.argv.slice(2);
const { browserslist } = JSON.parse(readFileSync("package.json", "utf8"));
const target = browserslist.map((/** @type {string} */ browser) => browser.replace(" ", ""));
/** @type {Set<string>} */
const packages = new Set();

/** @param {string} entry */
function bundled(entry) {
  const { outputFiles, metafile } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    target,
    write: false,
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs))
    packages.add(/^node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? "");
  return outputFiles[0].text;
}

/** The licences of the packages that have been bundled so far, which ask to go with every copy. */
function licences() {
  const folders = [...packages].filter(Boolean);
  const textIn = (/** @type {string} */ folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => readFileSync(join(folder, name), "utf8"));
  const texts = folders.map((folder) => `${folder.replace("node_modules/", "")}\n\n${textIn(folder).join("\n")}`);
  return `/*\npuz\n\n${readFileSync("../../LICENSE", "utf8")}\n${texts.join("\n")}*/\n`;
}

/** @param {string} module */
const compressed = (module) =>
  execFileSync("xz", ["--stdout", "--check=crc32", "--lzma2=preset=6e,pb=0,lc=4", join(built, module)], {
    maxBuffer: Infinity,
  });

const engine = compressed("puz_web.wasm");
const style = bundled("site/site.css");
const game = readFileSync("site/game.html", "utf8")
  .replace('<link rel="stylesheet" href="site.css">', () => `<style>${style}</style>`)
  .replace('octet-stream">', (tag) => tag + engine.toString("base64"))
  .replace(' src="pack.js">', () => `>${bundled("site/pack.js")}${licences()}`);
writeFileSync(join(site, "game.html"), game);
writeFileSync(join(site, "engine.wasm.xz"), engine);
writeFileSync(join(site, "exporter.wasm.xz"), compressed("examples/exporter.wasm"));
writeFileSync(join(site, "site.css"), style);
writeFileSync(join(site, "playground.js"), bundled("site/playground.js") + licences());
copyFileSync("site/index.html", join(site, "index.html"));
writeManual(site);
