// A text editor, with the engine's messages in place and listed under it.

import { autocompletion } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  indentWithTab,
  isolateHistory,
  redo,
  undo,
} from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorSelection, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { byId } from "../page/dom.js";
import { showMistake } from "./notices.js";

/**
 * @import { Extension } from "@codemirror/state"
 * @import { Engine, Message } from "./engine.js"
 * @import { History } from "./histories.js"
 */

const MOST_LISTED_MESSAGES = 5;
const UNDO_STEPS = 1000;
const FIELDS = { history: historyField };

export class Editor {
  /**
   * @param {string} id Of its element. That of its messages ends in "-problems".
   * @param {string} name
   * @param {() => void} onEdit
   * @param {Extension} extensions
   */
  constructor(id, name, onEdit, extensions = []) {
    this.extensions = [
      lineNumbers(),
      lintGutter(),
      history({ minDepth: UNDO_STEPS }),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": name }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
      extensions,
    ];
    this.view = new EditorView({ parent: byId(id, HTMLElement) });
    this.problems = byId(`${id}-problems`, HTMLElement);
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** @returns {History} */
  get history() {
    return this.view.state.toJSON(FIELDS).history;
  }

  /**
   * @param {string} doc Another file, which Undo cannot take back.
   * @param {History} [history] That file's own.
   */
  load(doc, history = { done: [], undone: [] }) {
    const json = { doc, history, selection: EditorSelection.single(0).toJSON() };
    this.view.setState(EditorState.fromJSON(json, { extensions: this.extensions }, FIELDS));
  }

  undo() {
    undo(this.view);
  }

  redo() {
    redo(this.view);
  }

  /** @param {string} insert */
  replace(insert) {
    const { state } = this.view;
    if (insert === this.text) return;
    const anchor = Math.min(state.selection.main.anchor, insert.length);
    this.view.dispatch({
      changes: { from: 0, to: state.doc.length, insert },
      selection: { anchor },
      annotations: isolateHistory.of("full"),
    });
  }

  /**
   * The engine counts characters from 1, where a script counts UTF-16 units.
   * @param {number} line
   */
  characters(line) {
    const { doc } = this.view.state;
    return line <= doc.lines ? [...doc.line(line).text] : [];
  }

  /**
   * @param {number} line
   * @param {number} column
   */
  offset(line, column) {
    const { doc } = this.view.state;
    return line > doc.lines
      ? doc.length
      : doc.line(line).from +
          this.characters(line)
            .slice(0, column - 1)
            .join("").length;
  }

  /**
   * Writes over characters, as one step for Undo. A line that is too short is padded.
   * @param {{ line: number, column: number }[]} places
   * @param {string} symbol
   */
  put(places, symbol) {
    const { doc } = this.view.state;
    const changes = [...new Set(places.map(({ line }) => line))].flatMap((line) => {
      const characters = this.characters(line);
      for (const place of places) if (place.line === line) characters[place.column - 1] = symbol;
      const { from, to, text } = doc.line(line);
      const insert = Array.from(characters, (character) => character ?? " ").join("");
      return insert.trimEnd() === text.trimEnd() ? [] : { from, to, insert };
    });
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  /**
   * @param {Message[]} messages
   * @param {string} file What they call this text.
   */
  report(messages, file) {
    const marks = messages.flatMap(({ span, severity, text }) => {
      if (span?.file !== file) return [];
      const [from, to] = [span.column, span.endColumn].map((column) => this.offset(span.line, column));
      return [
        {
          from,
          to,
          message: text,
          severity: severity === "error" ? /** @type {const} */ ("error") : /** @type {const} */ ("warning"),
        },
      ];
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks));
    this.problems.textContent = messages
      .slice(0, MOST_LISTED_MESSAGES)
      .map(({ rendered }) => rendered)
      .join("\n\n");
    const mistake = messages.find(({ severity }) => severity === "error");
    this.problems.classList.toggle("dead", mistake !== undefined);
    if (mistake) showMistake(mistake.rendered, this.problems);
  }
}

/** @param {Engine} engine */
export function completionBy(engine) {
  /** @param {import("@codemirror/autocomplete").CompletionContext} context */
  const complete = async (context) => {
    const word = context.matchBefore(/[\p{L}\p{N}_]*/u);
    if (!word || !(context.explicit || /^\p{L}/u.test(word.text) || context.matchBefore(/[^.]\.$/))) return null;
    const offset = new TextEncoder().encode(context.state.sliceDoc(0, context.pos)).length;
    const found = await engine.ask("complete", { spec: context.state.doc.toString(), offset }).catch(() => []);
    const options = found.map(({ label, type, detail, info }) => ({
      label,
      type,
      detail: detail?.split("\n")[0],
      info: info ?? undefined,
    }));
    return { from: word.from, options, validFor: /^[\p{L}\p{N}_]*$/u };
  };
  // No word is taken unless it is chosen, so Enter at the end of a name is a new line.
  return autocompletion({ override: [complete], selectOnOpen: false });
}
