// The layouts of an overlay. Each gives nothing until it has something to show.

import { portrait } from "./art.js";
import { chart } from "./chart.js";
import { h } from "./dom.js";
import * as words from "./words.js";

/** @import {Figure, Line, Overlay, Player, Point, Side, State} from "./api.js" */
/** @typedef {(state: State, overlay: Overlay) => import("./dom.js").Child} Layout */

const { badge, emblem, leader, margin, number, SIDES, teamName } = words;
export const REST_MS = 200; // between two states of an overlay
const RANK_HEIGHT = 45; // in pixels, as the style sheet has it

/** @param {State} state @param {Overlay} overlay @param {import("./dom.js").Child} [figure] */
function heading(state, { title }, figure) {
  const last = figure || h("time", {}, words.matchClock(state));
  return h("header", {}, h("h2", {}, title), words.simulatedTag(state), last);
}

/** Each side's picks and bans. @type {Layout} */
export function turns(state, { key }) {
  /** @type {Line[]} */
  const taken = state[key] ?? [];
  /** @param {string} kind @param {Side | null} side */
  const of = (kind, side) => taken.filter((each) => each.kind === kind && each.side === side);
  /** @param {Side | null} side */
  const bans = (side) => of("ban", side).map(({ text }) => h("s", {}, text));
  /** @param {Side} side */
  const team = (side) => {
    const picks = of("pick", side);
    const places = state.players.filter((player) => player.side === side).length;
    const cards = Array.from({ length: Math.max(places, picks.length) }, (_, at) => {
      const text = picks[at]?.text;
      if (!text) return h("li.open");
      const src = portrait(picks[at].icon);
      const face = src
        ? h("img", { src, alt: "" })
        : h("b", { "aria-hidden": true }, words.initials(text));
      return h("li.pick", { "data-icon": src !== null }, face, h("span", {}, text));
    });
    return h(
      "section",
      { class: side },
      h(
        "h3",
        {},
        emblem(side),
        h("span.name", {}, teamName(state, side)),
        words.simulatedTag(state),
      ),
      h("ol", {}, cards),
      h("p.bans", {}, bans(side)),
    );
  };
  const shared = bans(null);
  const rest = shared.length > 0 && h("p.bans.shared", {}, shared);
  return state.players.length + taken.length > 0 && h("div.turns", {}, SIDES.map(team), rest);
}

/** @param {State} state @param {Overlay} overlay */
function sinceTheHorn(state, { key }) {
  const all = state.curves.find((each) => each.key === key)?.points ?? [];
  return all.filter(([, time]) => time !== null && time >= 0);
}

/** A chart, under the side that leads now and by how much.
 * @param {State} state @param {Overlay} overlay @param {Point[]} leads
 * @param {string} text @param {import("./chart.js").Unit} [unit] */
function chartCard(state, overlay, leads, text, unit) {
  if (leads.every(([, , lead]) => lead === null)) return null;
  const side = leader(leads[leads.length - 1][2]);
  const figure = h(
    "p.figure",
    { class: side },
    side && [emblem(side), h("span.name", {}, teamName(state, side))],
    h("b", {}, text),
  );
  const size = { width: overlay.width - 40, height: overlay.height - 82, letter: 15 };
  const drawn = chart(`hatch-${overlay.name}`, leads, size, unit);
  return h("div.card.curve", {}, heading(state, overlay, figure), drawn);
}

/** A lead since the horn. @type {Layout} */
function curve(state, overlay) {
  return chartCard(state, overlay, sinceTheHorn(state, overlay), margin(state[overlay.key]));
}

/** Radiant's chance from 0 to 1 since the horn, as the favourite's. @type {Layout} */
function odds(state, overlay) {
  /** @param {Figure} chance */
  const lead = (chance) => (chance === null ? null : Math.round(100 * chance) - 50);
  /** @param {number} size */
  const label = (size) => `${50 + size}%`;
  const now = lead(state[overlay.key]);
  /** @type {Point[]} */
  const leads = sinceTheHorn(state, overlay).map(([at, time, chance]) => [at, time, lead(chance)]);
  const text = now === null ? words.NULL : label(Math.abs(now));
  return chartCard(state, overlay, leads, text, { least: 30, label });
}

/** The players by one figure. Rows keep their order in the page, and glide. @type {Layout} */
function ranking(state, overlay) {
  const players = state.players.filter((player) => player.hero_name);
  /** @param {Player} player @returns {number} */
  const figure = (player) => player[overlay.key] ?? 0;
  const ranked = [...players].sort((one, other) => figure(other) - figure(one));
  if (!ranked.length || !figure(ranked[0])) return null;
  const rows = players.map((player) =>
    h(
      "li",
      {
        class: player.side,
        style: `transform: translateY(${ranked.indexOf(player) * RANK_HEIGHT}px)`,
      },
      h("span.bar", { style: `width: ${(100 * figure(player)) / figure(ranked[0])}%` }),
      badge(player),
      h("span.name", {}, player.hero_name),
      h("b", {}, number(player[overlay.key])),
    ),
  );
  const list = h("ol", { style: `height: ${rows.length * RANK_HEIGHT}px` }, rows);
  return h("div.card.ranking", {}, heading(state, overlay), list);
}

/** The players by group, side against side, with each group's lead. @type {Layout} */
function groups(state, overlay) {
  /** @type {[string, Figure][]} */
  const leads = Object.entries(state[`${overlay.key}_leads`] ?? {});
  if (!state.players.some((player) => player[overlay.key])) return null;
  /** @param {Player} player */
  const member = (player) => {
    const farm = `${number(player.last_hits)} LH · ${number(player.denies)} DN`;
    const who = h("span.who", {}, h("span.name", {}, player.hero_name), h("small", {}, farm));
    return h("li", {}, badge(player), who, h("b", {}, number(player.net_worth)));
  };
  const rows = leads.map(([group, lead]) => {
    const [left, right] = SIDES.map((side) => {
      const members = state.players.filter((p) => p.side === side && p[overlay.key] === group);
      return h("ul", { class: side }, members.map(member));
    });
    const side = leader(lead);
    const gap = h("p.figure", { class: side }, side && emblem(side), h("b", {}, margin(lead)));
    return h("section", {}, left, h("div", {}, h("h3", {}, group), gap), right);
  });
  return h("div.card.groups", {}, heading(state, overlay), rows);
}

/** Side against side: who can buy back, and the gold in hand against the cost. @type {Layout} */
function afford(state, overlay) {
  if (!state.players.some((player) => typeof player[overlay.key] === "boolean")) return null;
  /** @param {Player} player */
  const member = (player) => {
    const { gold, buyback_cost: cost, [overlay.key]: can } = player;
    const no = gold >= cost && cost !== null ? "Cooldown" : "No";
    const purse = `${number(gold)} gold · costs ${number(cost)}`;
    const note = h("small", {}, player.alive === false && h("em", {}, "dead "), purse);
    const who = h("span.who", {}, h("span.name", {}, player.hero_name), note);
    const answer = typeof can === "boolean" ? (can ? "Yes" : no) : words.NULL;
    return h("li", {}, badge(player), who, h("b", { "data-can": can === true }, answer));
  };
  const teams = SIDES.map((side) => {
    const members = state.players.filter((player) => player.side === side && player.hero_name);
    return h("ul", { class: side }, members.map(member));
  });
  return h("div.card.groups.afford", {}, heading(state, overlay), h("section", {}, teams));
}

/** @type {Record<string, Layout>} */
const LAYOUTS = { turns, curve, odds, ranking, groups, afford };

/** @param {State} state @param {Overlay} overlay */
export function layOut(state, overlay) {
  const style = `width: ${overlay.width}px; height: ${overlay.height}px`;
  return h("div.overlay", { style }, LAYOUTS[overlay.layout](state, overlay));
}
