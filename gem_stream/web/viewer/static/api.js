// The server's states, and the two ways to get them. docs/formats.md describes each key.

/**
 * @typedef {"radiant" | "dire"} Side
 * @typedef {number | null} Figure
 * @typedef {{kind: string, text: string, side: Side | null}} Label
 * @typedef {Label & {x: number, y: number, slot: Figure}} Mark
 * @typedef {{kind: string, x: number, y: number, box: number[] | null}} Landmark
 * @typedef {{
 *   paths: number[][][], path_width: number, bases: Record<string, number[][]>,
 *   spots: Landmark[], note: string,
 * }} Ground
 * @typedef {Label & {time_s: Figure, elapsed_s: number, id?: string, icon?: string}} Line
 * @typedef {Label & {from_s: number, to_s: number}} Span
 * @typedef {[elapsed_s: number, time_s: Figure, value: Figure]} Point
 * @typedef {{key: string, title: string, points: Point[]}} Curve
 * @typedef {{slot: number, trail: number[][], dwell: number[][], cell: number, gone: Mark[]}} Chosen
 * @typedef {{status: string, trouble: string | null, warnings: string[]}} Status
 * @typedef {Status & {is_catching_up: boolean}} Source
 * @typedef {{match_id: Figure, simulated: boolean} & Record<`${Side}_team`, string | null>} Match
 * @typedef {{name: string, title: string, layout: string, key: string}} Declared
 * @typedef {Declared & {width: number, height: number}} Overlay
 */

/**
 * A view may add keys to a player and to a state.
 * @typedef {Record<string, any> & {
 *   slot: number, side: Side, name: string | null, hero: string | null, hero_name: string | null,
 *   x: Figure, y: Figure, alive: boolean | null, health: Figure, max_health: Figure,
 * }} Player
 * @typedef {Record<string, any> & {
 *   time_s: Figure, elapsed_s: Figure, paused: boolean, over: boolean, winner: Side | null,
 *   score: Record<Side, Figure> | null, lead: Figure, gap: string | null, match: Match | null,
 *   map: Ground | null, players: Player[], marks: Mark[], feed: Line[], spans: Span[], curves: Curve[],
 *   chosen: Chosen | null, overlays: Overlay[], source: Source,
 * }} State
 * @typedef {Record<string, string | number | null>} Query
 */

const RETRY_MS = 1000;
const PATIENCE_MS = 10_000;
const NOT_MODIFIED = 304;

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

/** Whether a state has the match as it stands, and not a part of the past that is being read.
 * @param {State} state */
export function isPresent({ source, elapsed_s }) {
  return !source.is_catching_up && elapsed_s !== null;
}

/** The server has answered, and says why not. */
export class Refusal extends Error {}

/** @param {string} path @param {Query} query @param {HeadersInit} [headers] */
async function get(path, query, headers) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(path + search(query), { headers, signal });
  if (response.ok || response.status === NOT_MODIFIED) return response;
  throw new Refusal((await response.json()).error);
}

/** @type {(query: Query) => Promise<State>} */
export const fetchState = async (query) => (await get("/api/state", query)).json();

/**
 * Hands on each new state for as long as the page is open, or null while there is none.
 *
 * It asks again and again, and holds no stream open: a browser has only six connections to a
 * server, and all the sources of OBS share them.
 * @param {() => Query} query
 * @param {(state: State | null) => void} onState
 * @param {number} restMs between two questions
 */
export async function followStates(query, onState, restMs) {
  for (let tag = ""; ; ) {
    const asked = query();
    /** @type {State | null | undefined} */
    let state;
    try {
      const response = await get("/next.json", asked, { "If-None-Match": tag });
      if (response.ok) state = await response.json();
      tag = response.headers.get("ETag") ?? "";
    } catch {
      [state, tag] = [null, ""];
    }
    if (search(asked) !== search(query())) tag = "";
    else if (state !== undefined) onState(state);
    await new Promise((resume) => setTimeout(resume, state === null ? RETRY_MS : restMs));
  }
}
