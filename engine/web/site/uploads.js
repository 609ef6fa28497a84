// The files that the playground takes in.

import { NAMES_FILE, unzipped } from "./archive.js";
import { paramsIn } from "./parameters.js";

/**
 * @import { LevelFile } from "./engine.js"
 * @import { Work } from "./works.js"
 * @typedef {{ file: string, name: string, text: string }} Upload
 */

/** An example that gives an input and its output, and sets no parameter first. */
const EXAMPLE = /^example\s+"(.*)"\s*\{\s*input\s+(?:"""(?:\r?\n)?((?:(?!""")[\s\S])*)"""|(".*"))\s*output\b/m;

/**
 * `FileReader` honours a byte order mark, where `File.text` does not.
 * @param {File} file
 * @returns {Promise<string>}
 */
function textOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(String(reader.result)));
    reader.addEventListener("error", () => reject(new Error(`${file.name} cannot be read.`)));
    reader.readAsText(file);
  });
}

/**
 * @param {File} file
 * @returns {Promise<Upload>}
 */
async function read(file) {
  const text = await textOf(file);
  if (text.includes("\0")) throw new Error(`${file.name} is not text, so nothing was opened.`);
  return { file: file.name, name: file.name.replace(/\.[^.]*$/, ""), text };
}

/**
 * A stranger may have written it, so only its texts are taken.
 * @param {string} text
 */
function namesIn(text) {
  const textual = (/** @type {unknown} */ value) => (typeof value === "string" ? value : undefined);
  try {
    const { name, title, params, levels } = JSON.parse(text);
    /** @type {Map<unknown, string | undefined>} */
    const byFile = new Map();
    for (const level of levels ?? []) byFile.set(level.file, textual(level.name));
    return { name: textual(name), title: textual(title), params: paramsIn(params), byFile };
  } catch {
    throw new Error(`${NAMES_FILE} is damaged. Open the other files without it.`);
  }
}

/**
 * Those that are listed come first, in the order of the list.
 * @param {Upload[]} uploads
 * @param {Map<unknown, string | undefined>} names By file.
 * @returns {LevelFile[]}
 */
function levelsOf(uploads, names) {
  const order = [...names.keys()];
  const place = (/** @type {Upload} */ { file }) => (names.has(file) ? order.indexOf(file) : order.length);
  return uploads
    .sort((a, b) => place(a) - place(b))
    .map(({ file, name, text }) => ({ name: names.get(file) ?? name, text }));
}

/** @param {string} text */
function dedented(text) {
  const indent = Math.min(...(text.match(/^ *(?=\S)/gm) ?? [""]).map(({ length }) => length));
  return text.replace(new RegExp(`^ {1,${indent || 1}}`, "gm"), (blanks) => blanks.slice(indent)).replace(/ +$/, "");
}

/**
 * A level for a spec that came with none.
 * @param {string} spec
 * @returns {LevelFile[]}
 */
function exampleIn(spec) {
  const [, name, picture, quoted] = EXAMPLE.exec(spec) ?? [];
  try {
    return name === undefined ? [] : [{ name, text: quoted ? JSON.parse(quoted) : dedented(picture) }];
  } catch {
    return [];
  }
}

/**
 * A work if there is a spec among the files, and otherwise only levels.
 * @param {File[]} chosen
 * @returns {Promise<{ work: Work | null, levels: LevelFile[] }>}
 */
export async function opened(chosen) {
  const files = await Promise.all(chosen.map((file) => (/\.zip$/i.test(file.name) ? unzipped(file) : [file])));
  const wanted = files.flat().filter(({ name }) => !name.endsWith(".snap"));
  const uploads = await Promise.all(wanted.map(read));
  const [spec, rival] = uploads.filter(({ file }) => /\.puz$/i.test(file));
  if (rival) throw new Error("Open one .puz file at a time, with any of its levels.");
  const list = uploads.find(({ file }) => file === NAMES_FILE);
  const { name, title, params, byFile } = namesIn(list?.text ?? "{}");
  const rest = uploads.filter((upload) => upload !== spec && upload !== list);
  const levels = rest.length > 0 || !spec ? levelsOf(rest, byFile) : exampleIn(spec.text);
  return { work: spec ? { name: name ?? spec.name, title, params, spec: spec.text, levels } : null, levels };
}
