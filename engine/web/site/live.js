// A level that the engine works out as it is played. Steps and searches have a worker each, so no step waits for a search.

import { DEAD_END, openingOf, UNKNOWN } from "../page/level.js";
import { Stopped } from "./engine.js";

/**
 * @import { Spot } from "../page/game.js"
 * @import { Level, Outlook, Picture, Shape } from "../page/level.js"
 * @import { Engine, Subject, Way } from "./engine.js"
 */

/** @type {(way: Way) => Outlook} */
export const outlookOf = (way) => (way ? { kind: "way", ...way } : DEAD_END);

/** @type {<T>(answer: Promise<T>, otherwise: T) => Promise<T>} */
const unlessStopped = (answer, otherwise) =>
  answer.catch((error) => (error instanceof Stopped ? otherwise : Promise.reject(error)));

/** @implements {Level} */
export class LiveLevel {
  /**
   * @param {Subject} subject
   * @param {Engine} stepper
   * @param {Engine} searcher
   */
  constructor(subject, stepper, searcher) {
    this.subject = subject;
    this.stepper = stepper;
    this.searcher = searcher;
    this.isKnown = false;
    /** @type {Map<string, Shape>} */
    this.shapes = new Map();
  }

  /**
   * A board tells by identity which shapes it has drawn before.
   * @param {Picture} picture
   */
  interned(picture) {
    const shapes = picture.shapes.map((shape) => {
      const key = JSON.stringify(shape);
      if (!this.shapes.has(key)) this.shapes.set(key, shape);
      return this.shapes.get(key) ?? shape;
    });
    return { ...picture, shapes };
  }

  /** @param {number[]} path */
  async scene(path) {
    const scene = await this.stepper.ask("scene", { ...this.subject, path });
    if ("starts" in scene)
      return openingOf(
        scene.starts,
        scene.pictures.map((picture) => this.interned(picture)),
      );
    return { ...scene, picture: this.interned(scene.picture) };
  }

  opening() {
    return this.scene([]);
  }

  /**
   * @param {Spot} spot
   * @param {number} choice
   */
  after(spot, choice) {
    return this.scene([...spot.path, choice]);
  }

  /**
   * @param {Spot} spot
   * @param {number} [milliseconds]
   */
  advise(spot, milliseconds) {
    const way = this.searcher.ask("advise", { ...this.subject, path: spot.path }, { milliseconds });
    return unlessStopped(way.then(outlookOf), UNKNOWN);
  }

  /**
   * @param {Spot} spot
   * @param {number} seconds
   * @param {number} [milliseconds]
   */
  choose({ path }, seconds, milliseconds) {
    return unlessStopped(this.searcher.ask("choose", { ...this.subject, path, seconds }, { milliseconds }), null);
  }

  stop() {
    this.searcher.stop();
  }
}
