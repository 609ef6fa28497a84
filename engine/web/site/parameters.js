// A field for each `param` of the spec.

import { html, tagged } from "../page/dom.js";

/** @import { Parameter, Params } from "./engine.js" */

/**
 * A stranger may have written them, so only texts are taken.
 * @param {unknown} given
 * @returns {Params}
 */
export const paramsIn = (given) =>
  Object.fromEntries(Object.entries(given ?? {}).map(([name, value]) => [name, String(value)]));

export class ParameterForm {
  /**
   * @param {HTMLElement} element
   * @param {(params: Params) => void} onChange An empty field leaves its parameter at the default.
   */
  constructor(element, onChange) {
    this.element = element;
    this.shown = "";
    element.addEventListener("input", () => {
      const fields = [...element.querySelectorAll("input")].filter(({ value }) => value.trim() !== "");
      onChange(Object.fromEntries(fields.map(({ name, value }) => [name, value.trim()])));
    });
  }

  /**
   * @param {Parameter[]} declared
   * @param {Params} params
   */
  show(declared, params = {}) {
    // The fields stay while the spec's parameters do, since one of them may be being typed in.
    if (this.shown === JSON.stringify(declared)) return;
    this.shown = JSON.stringify(declared);
    const set = new Map(Object.entries(params));
    const field = (/** @type {Parameter} */ { name, values, default: placeholder }) => {
      const attributes = { type: "text", name, placeholder, title: values ?? "", value: set.get(name) ?? "" };
      return html("label", name, tagged("input", attributes));
    };
    this.element.replaceChildren(...declared.map(field));
  }
}
