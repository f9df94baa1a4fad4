// Which moment is shown. It follows the source's edge, or asks the server for an earlier state.

import { fetchState, followStates, isPresent, parameter, Refusal, search } from "./api.js";
import { clock } from "./words.js";

/** @import {Query, State} from "./api.js" */

export const SPEEDS = [0.5, 1, 2, 4, 8, 16, 32, 64];
const STEP_MS = 100;
const REST_MS = 15; // between two states of the edge
const ADDRESS_MS = 400; // browsers limit how often the address may change
/** @type {Query} */
const HORN = { at: 0 };

export class Playhead {
  /** The server's last word, even if it is still reading. @type {State | undefined} */
  latest;
  /** The last state that had the whole match so far. @type {State | undefined} */
  edge;
  /** @type {State | undefined} */
  shown;
  /** In elapsed seconds, or null while it follows the edge. @type {number | null} */
  moment = null;
  slot = parameter("slot") === null ? null : Number(parameter("slot"));
  delay = parameter("delay");
  isPlaying = false;
  speed = 1;
  isLost = false;
  /** Why the wanted moment cannot be shown. */
  refusal = "";

  #named = { at: parameter("at"), elapsed: parameter("elapsed") };
  /** Where to go as soon as the server can: the address's moment, or the one from before a restart.
   * @type {Query | null} */
  #wanted = search(this.#named) ? this.#named : HORN;
  #triedAt = ""; // the edge at which the wanted moment was last asked for
  #isAsking = false;
  #addressTimer = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    followStates(
      () => this.#query(),
      (state) => this.#take(state),
      REST_MS,
    );
    let before = performance.now();
    setInterval(() => {
      const now = performance.now();
      if (this.isPlaying && this.moment !== null && !this.#wanted) {
        this.#advance(this.moment + ((now - before) / 1000) * this.speed);
      }
      before = now;
    }, STEP_MS);
  }

  get endS() {
    return this.edge?.elapsed_s ?? 0;
  }

  /** Whether the server is there, and has the present. */
  get isReady() {
    return !this.isLost && this.edge !== undefined && this.edge === this.latest;
  }

  /** Whether more of the match may come. */
  get isLive() {
    return this.edge !== undefined && this.edge.source.status !== "ended";
  }

  /** Whether time runs, by playing or by following a live source. */
  get isRunning() {
    return this.moment === null ? this.isLive : this.isPlaying;
  }

  /** @param {number} elapsedS */
  seek(elapsedS) {
    if (!this.isReady) return;
    this.isPlaying = this.isRunning;
    this.#wantNothing();
    this.#advance(elapsedS);
  }

  /** @param {number} seconds */
  skip(seconds) {
    this.seek((this.moment ?? this.endS) + seconds);
  }

  toggle() {
    const wasRunning = this.isRunning;
    this.isPlaying = !wasRunning;
    if (this.isReady) {
      const isAtEnd = !this.isLive && (this.moment ?? this.endS) >= this.endS;
      this.moment = isAtEnd && !wasRunning ? 0 : (this.moment ?? this.endS);
      this.#wantNothing();
    }
    this.#changed();
  }

  follow() {
    this.moment = null;
    this.isPlaying = false;
    this.shown = this.edge;
    this.#wantNothing();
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
    this.#changed();
  }

  /** @returns {Query} */
  #query() {
    return { delay: this.delay, slot: this.slot };
  }

  /** The moment by its game time, which holds even if a restarted source starts elsewhere. Only the
   * elapsed time tells apart the moments of a pause, or those after the end.
   * @returns {Query | null} */
  #where() {
    if (this.moment === null || !this.shown) return null;
    const { time_s, elapsed_s, paused, over } = this.shown;
    return time_s === null || paused || over ? { elapsed: elapsed_s } : { at: clock(time_s, true) };
  }

  #wantNothing() {
    this.#wanted = null;
    this.refusal = "";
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

  /** @param {State | null} state */
  #take(state) {
    this.isLost = !state;
    this.latest = state ?? this.latest;
    if (state && isPresent(state)) {
      const isNextMatch = (state.elapsed_s ?? 0) < this.endS && !this.#wanted;
      this.edge = state;
      if (isNextMatch || (this.#wanted === HORN && this.isLive)) this.follow();
      if (this.moment === null && (!this.#wanted || this.refusal)) this.shown = state;
      if (this.#wanted) this.#open(this.#wanted);
    } else {
      this.#wanted ??= this.#where();
      this.#triedAt = "";
    }
    this.onChange();
  }

  /** A live match that has not reached the moment is followed until it has. @param {Query} wanted */
  async #open(wanted) {
    const triedAt = this.isLive ? String(Math.floor(this.endS)) : "the end";
    if (triedAt === this.#triedAt) return;
    this.#triedAt = triedAt;
    /** @type {State | Error} */
    const answer = await fetchState({ ...this.#query(), ...wanted }).catch((error) => error);
    if (wanted !== this.#wanted) return;
    if (answer instanceof Refusal) {
      this.refusal = wanted === HORN ? "" : answer.message;
      if (this.isLive) [this.moment, this.shown] = [null, this.edge];
      else [this.moment, this.#wanted] = [0, null];
    } else if (answer instanceof Error) {
      this.#triedAt = "";
      setTimeout(() => this.isReady && this.#wanted && this.#open(this.#wanted), STEP_MS);
    } else {
      this.#wantNothing();
      this.moment = wanted === this.#named ? this.#afterItsLines(answer) : answer.elapsed_s;
      if (this.moment === answer.elapsed_s) this.shown = answer;
    }
    this.isPlaying ||= wanted === HORN;
    this.#changed();
  }

  /** An address that names a whole second means the lines that the feed gives that time, too.
   * @param {State} state */
  #afterItsLines({ time_s, elapsed_s, paused }) {
    if (paused || !this.#named.at || this.#named.at.includes(".")) return elapsed_s;
    const lines = this.edge?.feed.filter((line) => clock(line.time_s) === clock(time_s)) ?? [];
    return Math.max(elapsed_s ?? 0, ...lines.map((line) => line.elapsed_s));
  }

  /** One request at a time, and then one more if the moment has moved on. */
  async #ask() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    for (let asked = ""; this.moment !== null && this.isReady && !this.#wanted; ) {
      const query = { ...this.#query(), elapsed: this.moment.toFixed(3) };
      if (search(query) === asked) break;
      asked = search(query);
      const state = await fetchState(query).catch(() => null); // `#take` hears of a loss
      if (state && isPresent(state) && this.moment !== null) this.shown = state;
      this.#keepAddress();
      this.onChange();
    }
    this.#isAsking = false;
  }

  #keepAddress() {
    this.#addressTimer ||= setTimeout(() => {
      this.#addressTimer = 0;
      const when = this.#wanted === HORN ? null : (this.#wanted ?? this.#where());
      history.replaceState(null, "", `/${search({ ...when, ...this.#query() })}`);
    }, ADDRESS_MS);
  }
}
