// Writes the manual as web pages beside the playground, with the files that it links to.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Marked } from "marked";

const ROOT = "../..";
const CONTENTS = {
  index: "Playground",
  tutorial: "Tutorial",
  language: "Language",
  builtins: "Built-ins",
  input: "Input",
  README: "All pages",
};

/** @type {(heading: string) => string} As GitHub makes it, which the links between pages go by. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

/** @type {(link: string) => string} The site is one folder. A browser shows a spec only if it is named as text. */
const onSite = (link) =>
  /^(\w+:|#)/.test(link)
    ? link
    : basename(link)
        .replace(/\.md\b/, ".html")
        .replace(/\.puz$/, ".puz.txt");

const markdown = new Marked({
  walkTokens(token) {
    if (token.type === "link" || token.type === "image") token.href = onSite(token.href);
  },
  renderer: {
    heading({ tokens, depth, text }) {
      return `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
    },
  },
});

/** @param {string} text */
function page(text) {
  const links = Object.entries(CONTENTS).map(([name, title]) => `<a href="${name}.html">${title}</a>`);
  return `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${/^# (.*)/.exec(text)?.[1]}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="manual.css">
<nav>${links.join("")}</nav>
${markdown.parse(text)}`;
}

/** @param {string} site */
export function writeManual(site) {
  const filesIn = (/** @type {string} */ folder) =>
    readdirSync(join(ROOT, folder)).map((name) => join(ROOT, folder, name));
  const specs = filesIn("puzzles").filter((file) => file.endsWith(".puz"));
  for (const file of [
    ...filesIn("docs"),
    ...specs,
    join(ROOT, "README.md"),
    join(ROOT, "CHANGELOG.md"),
    "site/manual.css",
  ]) {
    if (file.endsWith(".md")) writeFileSync(join(site, onSite(file)), page(readFileSync(file, "utf8")));
    else copyFileSync(file, join(site, onSite(file)));
  }
}
