// The engine in a worker. It answers one request at a time, and is stopped by ending the worker.

import xz from "xz-decompress";
import { serve } from "./worker.js";

/**
 * @import { Move, Outlook, Picture, Scene } from "../page/level.js"
 *
 * @typedef {Record<string, string>} Params The values that are set, by name.
 * @typedef {{ spec: string, input: string, case: number, params?: Params }} Subject
 * @typedef {{ name: string, text: string }} LevelFile
 * @typedef {{ name: string, spec: string, levels: LevelFile[], params?: Params }} Puzzle
 * @typedef {{ file: string, line: number, column: number, endColumn: number }} Span
 * @typedef {{ severity: string, text: string, span: Span | null, rendered: string }} Message
 * @typedef {{ case: number, name: string, legend: [string, string[]][], rows: [line: number, columns: number[]][] }} Grid
 * @typedef {{ name: string, values: string | null, default: string }} Parameter
 * @typedef {Record<"title" | "author" | "help" | "ending", string | null> & { messages: string[][] }} Story
 * @typedef {{ name: string, about: string, story: Story, params: Parameter[], titles: (string | null)[], messages: Message[], grids: Grid[] }} Contents
 * @typedef {Omit<Outlook, "kind"> | null} Way
 * @typedef {{ states: number, bound: number, seconds: number }} Progress
 *
 * @typedef {object} Analysis
 * @property {number} states
 * @property {number} edges
 * @property {number} goals
 * @property {number[]} byDepth
 * @property {string | null} cost
 * @property {string | null} best
 * @property {string | null} result
 * @property {string | null} solutions
 * @property {number | null} deadEnds
 * @property {string[] | null} ruin
 * @property {string | null} hardest
 * @property {string[] | null} unusedMoves
 * @property {string[] | null} unusedPieces
 *
 * @typedef {object} Answers What `wasm/session.rs` gives for each question.
 * @property {Puzzle[]} puzzles
 * @property {Message[]} check
 * @property {{ label: string, type: string, detail: string | null, info: string | null }[]} complete
 * @property {string} format
 * @property {string} export It is the one question of `wasm/exporter.rs`.
 * @property {Contents} read
 * @property {Scene | { starts: Move[], pictures: Picture[] }} scene
 * @property {Way} advise
 * @property {number | null} choose
 * @property {{ text: string, cost: string } | null} generate
 * @property {{ output: string, labels: string[] | null, algorithm: string, states: number, seconds: number, outlook: Way }} solve
 * @property {{ analysis: Analysis, graph: Omit<import("../page/graph.js").Outline, "solution" | "byDepth"> | null }} analyze
 *
 * @typedef {{ milliseconds?: number, onProgress?: (progress: Progress) => void }} Terms
 * @typedef {Terms & { text: string, resolve: (result: never) => void, reject: (error: Error) => void }} Task
 */

/** For work that nobody has asked for by name, such as a step. */
const PATIENCE = { milliseconds: 10000 };
/** A worker's memory never shrinks, so one that has grown past this is replaced. */
const MOST_IDLE_BYTES = 1 << 27;

export class Stopped extends Error {}

const WORKER_URL = URL.createObjectURL(new Blob([`(${serve})()`], { type: "text/javascript" }));

/** @param {Blob} file The engine as xz, which is far smaller than what a web server would make of it. */
export async function compiled(file) {
  return WebAssembly.compile(await new Response(new xz.XzReadableStream(file.stream())).arrayBuffer());
}

/** @param {string} name Of a module of the site. */
export async function fetched(name) {
  const response = await fetch(name).catch(() => null);
  if (!response?.ok) throw new Error(`${name} could not be fetched from this site.`);
  return compiled(await response.blob());
}

export class Engine {
  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.module = module;
    /** @type {Worker | null} */
    this.worker = null;
    /** @type {Task[]} The first is under way. */
    this.tasks = [];
    this.timer = 0;
  }

  /**
   * @template {keyof Answers} Question
   * @param {Question} question
   * @param {Partial<Subject> & { offset?: number, path?: number[], seconds?: number, seed?: number }} about
   * @param {Terms} terms
   * @returns {Promise<Answers[Question]>}
   */
  ask(question, about, terms = PATIENCE) {
    return new Promise((resolve, reject) => {
      this.tasks.push({ ...terms, text: JSON.stringify({ question, ...about }), resolve, reject });
      if (this.tasks.length === 1) this.begin();
    });
  }

  /** Gives up the request under way, and all that wait. */
  stop(reason = "Stopped.") {
    if (this.tasks.length > 0) this.dismiss();
    for (const task of this.tasks.splice(0)) task.reject(new Stopped(reason));
  }

  dismiss() {
    clearTimeout(this.timer);
    this.worker?.terminate();
    this.worker = null;
  }

  begin() {
    const [{ text, milliseconds }] = this.tasks;
    if (!this.worker) {
      const worker = new Worker(WORKER_URL);
      worker.addEventListener("message", ({ data }) => worker === this.worker && this.hear(data));
      worker.postMessage(this.module);
      this.worker = worker;
    }
    this.worker.postMessage(text);
    const giveUp = () => this.stop(`The rules were stopped after ${Number(milliseconds) / 1000} s. One may never end.`);
    if (milliseconds) this.timer = window.setTimeout(giveUp, milliseconds);
  }

  /** @param {{ progress?: Progress, error?: string, result: never, bytes: number }} message */
  hear({ progress, error, result, bytes }) {
    const [task] = this.tasks;
    if (progress) return task.onProgress?.(progress);
    clearTimeout(this.timer);
    if (bytes > MOST_IDLE_BYTES) this.dismiss();
    this.tasks.shift();
    if (this.tasks.length > 0) this.begin();
    if (error === undefined) task.resolve(result);
    else task.reject(new Error(error));
  }
}
