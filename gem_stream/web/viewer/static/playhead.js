// Which moment is shown. It follows the source's edge, or asks the server for an earlier state.

import { fetchState, parameter, Refusal, Stream, search } from "./api.js";
import { clock } from "./words.js";

/** @import {Query, State} from "./api.js" */

export const SPEEDS = [0.5, 1, 2, 4, 8, 16, 32, 64];
const STEP_MS = 100;
const ADDRESS_MS = 400; // browsers limit how often the address may change

export class Playhead {
  /** The latest state that there is. @type {State | undefined} */
  edge;
  /** @type {State | undefined} */
  shown;
  /** In elapsed seconds, or null while it follows the edge. @type {number | null} */
  moment = null;
  /** @type {number | null} */
  slot = null;
  isPlaying = false;
  speed = 1;
  isLost = false;
  /** Why the address's moment cannot be shown. */
  refusal = "";

  #delay = parameter("delay");
  #hasOpened = false;
  #isOpening = false; // until the first moment has come, or the user has chosen another
  #isAsking = false;
  #addressTimer = 0;
  #stream = new Stream(
    (state) => this.#take(state),
    () => this.#lose(),
  );

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.#stream.openWhileSeen(() => this.#query());
    let before = performance.now();
    setInterval(() => {
      const now = performance.now();
      if (this.isPlaying && this.moment !== null && !this.isLost) {
        this.#advance(this.moment + ((now - before) / 1000) * this.speed);
      }
      before = now;
    }, STEP_MS);
  }

  get endS() {
    return this.edge?.elapsed_s ?? 0;
  }

  get isLive() {
    return this.edge?.source.status === "live";
  }

  /** Whether time runs, by playing or by following a live source. */
  get isRunning() {
    return this.moment === null ? this.isLive : this.isPlaying;
  }

  /** @param {number} elapsedS */
  seek(elapsedS) {
    this.isPlaying = this.isRunning;
    this.#isOpening = false;
    this.refusal = "";
    this.#advance(elapsedS);
  }

  /** @param {number} seconds */
  skip(seconds) {
    this.seek((this.moment ?? this.endS) + seconds);
  }

  toggle() {
    const wasRunning = this.isRunning;
    const isAtEnd = !this.isLive && (this.moment ?? this.endS) >= this.endS;
    this.isPlaying = !wasRunning;
    this.#isOpening = false;
    this.moment = isAtEnd && !wasRunning ? 0 : (this.moment ?? this.endS);
    this.#changed();
  }

  follow() {
    this.moment = null;
    this.isPlaying = this.#isOpening = false;
    this.refusal = "";
    this.shown = this.edge;
    this.#changed();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.onChange();
  }

  /** @param {number | null} slot */
  choose(slot) {
    this.slot = slot === this.slot ? null : slot;
    this.#stream.open(this.#query());
    this.#changed();
  }

  /** @returns {Query} */
  #query() {
    return { delay: this.#delay, slot: this.slot };
  }

  /** @param {number} elapsedS */
  #advance(elapsedS) {
    if (elapsedS >= this.endS && (this.isPlaying || !this.isLive)) return this.follow();
    this.moment = Math.max(Math.min(elapsedS, this.endS), 0);
    this.#changed();
  }

  #changed() {
    this.#ask();
    this.#keepAddress();
    this.onChange();
  }

  /** @param {State} state */
  #take(state) {
    const wasLost = this.isLost;
    this.edge = state;
    this.isLost = false;
    if (!this.#hasOpened && state.source.status !== "reading" && state.elapsed_s !== null) {
      this.#hasOpened = true;
      this.#open();
    }
    if (this.moment === null && this.#hasOpened && !this.#isOpening) this.shown = state;
    if (wasLost) this.#ask();
    this.onChange();
  }

  #lose() {
    this.isLost = true;
    this.onChange();
  }

  /** At the address's moment. Without one, a live match is followed and a stored one played. */
  async #open() {
    const wanted = { at: parameter("at"), elapsed: parameter("elapsed") };
    const isNamed = wanted.at !== null || wanted.elapsed !== null;
    if (this.isLive && !isNamed) return this.follow();
    this.#isOpening = true;
    const query = { ...this.#query(), ...(isNamed ? wanted : { at: 0 }) };
    const state = await fetchState(query).catch((error) => {
      if (isNamed && error instanceof Refusal) this.refusal = error.message;
    });
    if (!this.#isOpening) return;
    this.#isOpening = false;
    this.shown = state ?? (this.isLive ? this.edge : undefined);
    this.moment = state?.elapsed_s ?? (this.isLive ? null : 0);
    this.isPlaying = !isNamed;
    this.#changed();
  }

  /** One request at a time, and then one more if the moment has moved on. */
  async #ask() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    for (let asked = ""; this.moment !== null; ) {
      const query = { ...this.#query(), elapsed: this.moment.toFixed(3) };
      if (search(query) === asked) break;
      asked = search(query);
      const state = await fetchState(query).catch(() => this.shown); // the stream tells of a loss
      if (this.moment !== null) this.shown = state;
      this.#keepAddress();
      this.onChange();
    }
    this.#isAsking = false;
  }

  #keepAddress() {
    this.#addressTimer ||= setTimeout(() => {
      this.#addressTimer = 0;
      const { time_s = null, elapsed_s = null, paused = false } = this.shown ?? {};
      // A game time does not tell the moments of a pause apart.
      /** @type {Query} */
      const when = time_s === null || paused ? { elapsed: elapsed_s } : { at: clock(time_s, true) };
      const query = { ...(this.moment === null ? {} : when), delay: this.#delay };
      history.replaceState(null, "", `/${search(query)}`);
    }, ADDRESS_MS);
  }
}
