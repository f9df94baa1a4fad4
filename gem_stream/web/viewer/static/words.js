// Values as a person reads them, and the small parts that every screen shares.

import { icon } from "./art.js";
import { h } from "./dom.js";

/** @import {Figure, Player, Side, State} from "./api.js" */

export const NULL = "–";
/** @type {Side[]} */
export const SIDES = ["radiant", "dire"];
const SIDE_NAMES = { radiant: "Radiant", dire: "Dire" };
const GROUPED = new Intl.NumberFormat("en");

/** @param {Figure | undefined} value */
export function number(value) {
  return value === null || value === undefined ? NULL : GROUPED.format(value);
}

/** Such as `500` or `1.5k`. @param {number} value */
export function short(value) {
  return value < 1000 ? String(value) : `${value / 1000}k`;
}

/** As the game shows it, or with `isExact` to the millisecond.
 * @param {Figure} seconds */
export function clock(seconds, isExact = false) {
  if (seconds === null) return "–:––";
  const milliseconds = Math.round(Math.abs(seconds) * 1000);
  const whole = Math.floor(milliseconds / 1000);
  const rest = isExact ? String((milliseconds % 1000) / 1000).slice(1) : "";
  const sign = seconds < 0 && (whole || rest) ? "-" : "";
  return `${sign}${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}${rest}`;
}

/** A match's length is rounded, as in the report. @param {State} state */
export function matchClock({ time_s, over }) {
  return clock(over && time_s !== null ? Math.round(time_s) : time_s);
}

/** Seconds as they are typed, such as `120` or `2:00`. Null for anything else.
 * @param {string} text */
export function parseSeconds(text) {
  if (!/^\d{1,6}(:[0-5]\d){0,2}(\.\d{1,3})?$/.test(text.trim())) return null;
  return text.split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

/** @param {State} state @param {Side} side */
export function teamName(state, side) {
  return state.match?.[`${side}_team`] ?? SIDE_NAMES[side];
}

/** Whose a lead is. @param {Figure} lead @returns {Side | null} */
export function leader(lead) {
  return lead ? SIDES[Number(lead < 0)] : null;
}

/** @param {Figure} lead */
export function margin(lead) {
  if (lead === null) return NULL;
  return lead ? `+${number(Math.abs(lead))}` : "Even";
}

/** @param {string | null} name */
export function initials(name) {
  const [first, ...rest] = (name || "?").split(/[ -]/);
  return rest.length ? first[0] + rest[rest.length - 1].slice(0, 1) : first.slice(0, 2);
}

/** Radiant's is round and Dire's a diamond, so that colour is not needed to tell them apart.
 * @param {Side | null} side */
export function emblem(side) {
  return h("span.emblem", { class: side, role: "img", "aria-label": side && SIDE_NAMES[side] });
}

/** @param {Player} player */
export function badge({ side, hero, hero_name }) {
  const src = icon(hero);
  const face = src ? h("img", { src, alt: "" }) : initials(hero_name);
  return h("span.badge", { class: side, "aria-hidden": true, "data-icon": src !== null }, face);
}

/** @param {State} state */
export function simulatedTag(state) {
  return state.match?.simulated && h("span.tag", {}, "Simulated");
}

/** From 0 to 1, or null if it is unknown. @param {Player} player */
export function healthShare({ alive, health, max_health }) {
  if (alive === false) return 0;
  return health !== null && max_health ? Math.min(health / max_health, 1) : null;
}
