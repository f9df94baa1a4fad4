// The server's states, and the two ways to get them. docs/watch.md describes each key.

/**
 * @typedef {"radiant" | "dire"} Side
 * @typedef {number | null} Figure
 * @typedef {{kind: string, text: string, side: Side | null}} Label
 * @typedef {Label & {x: number, y: number}} Mark
 * @typedef {Label & {time_s: Figure, elapsed_s: number}} Line
 * @typedef {Label & {from_s: number, to_s: number}} Span
 * @typedef {[elapsed_s: number, time_s: Figure, value: Figure]} Point
 * @typedef {{key: string, title: string, points: Point[]}} Curve
 * @typedef {{slot: number, trail: number[][], dwell: number[][], cell: number}} Chosen
 * @typedef {{status: string, trouble: string | null, warnings: string[]}} Source
 * @typedef {{match_id: Figure, simulated: boolean} & Record<`${Side}_team`, string | null>} Match
 * @typedef {{name: string, title: string, layout: string, key: string}} Declared
 * @typedef {Declared & {width: number, height: number}} Overlay
 */

/**
 * A view may add keys to a player and to a state.
 * @typedef {Record<string, any> & {
 *   slot: number, side: Side, name: string | null, hero_name: string | null,
 *   x: Figure, y: Figure, alive: boolean | null, health: Figure, max_health: Figure,
 * }} Player
 * @typedef {Record<string, any> & {
 *   time_s: Figure, elapsed_s: Figure, paused: boolean, over: boolean, winner: Side | null,
 *   score: Record<Side, Figure> | null, lead: Figure, gap: string | null, match: Match | null,
 *   players: Player[], marks: Mark[], feed: Line[], spans: Span[], curves: Curve[],
 *   chosen: Chosen | null, source: Source,
 * }} State
 * @typedef {Record<string, string | number | null>} Query
 */

const RETRY_MS = 1000;
const SILENT_MS = 16_000; // the server repeats its state every 5 s

/** @param {Query} query */
export function search(query) {
  const given = Object.entries(query).filter(([, value]) => value !== null);
  const text = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  return text && `?${text.replaceAll("%3A", ":")}`;
}

/** @param {string} name */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name);
}

/** The server has answered, and says why not. */
export class Refusal extends Error {}

/** @param {string} path */
async function get(path) {
  const response = await fetch(path);
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

/** @type {(query: Query) => Promise<State>} */
export const fetchState = (query) => get(`/api/state${search(query)}`);

/** It tries until the server answers. @returns {Promise<Overlay[]>} */
export async function fetchOverlays() {
  for (;;) {
    try {
      return await get("/overlays.json");
    } catch {
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

/** A stream of states, which comes back by itself when the server does. */
export class Stream {
  /** @type {EventSource | undefined} */
  #events;
  #timer = 0;

  /** @param {(state: State) => void} onState @param {() => void} onLost */
  constructor(onState, onLost) {
    this.onState = onState;
    this.onLost = onLost;
  }

  /** @param {Query} query */
  open(query) {
    const lose = () => {
      this.close();
      this.onLost();
      this.#timer = setTimeout(() => this.open(query), RETRY_MS);
    };
    this.close();
    this.#events = new EventSource(`/api/events${search(query)}`);
    this.#events.onerror = lose;
    this.#events.onmessage = ({ data }) => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(lose, SILENT_MS);
      this.onState(JSON.parse(data));
    };
  }

  close() {
    clearTimeout(this.#timer);
    this.#events?.close();
  }

  /** A browser has six connections to a server, so a tab that nobody sees gives its own up.
   * @param {() => Query} query */
  openWhileSeen(query) {
    const follow = () => (document.hidden ? this.close() : this.open(query()));
    document.addEventListener("visibilitychange", follow);
    this.open(query());
  }
}
