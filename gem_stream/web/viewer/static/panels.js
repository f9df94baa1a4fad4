// The viewer's panels, each a plain function of a state.

import { h } from "./dom.js";
import * as words from "./words.js";

/** @import {Player, Side, State} from "./api.js" */

const { clock, emblem, number, SIDES, teamName } = words;

/** @param {State} state */
export function scoreLine(state) {
  const [left, right] = SIDES.map((side) =>
    h(
      "div.team",
      { class: side },
      h("b.score", {}, number(state.score?.[side])),
      h(
        "div",
        {},
        h("h2", {}, emblem(side), h("span.name", {}, teamName(state, side))),
        words.leader(state.lead) === side &&
          h("p", {}, h("b", { id: "lead" }, words.margin(state.lead)), " net worth"),
      ),
    ),
  );
  return [left, h("time", { id: "clock" }, clock(state.time_s)), right];
}

/** What holds the match up, or has ended it. @param {State} state */
export function banner(state) {
  if (state.gap) return `A gap in the source: ${state.gap}. These are the figures from before it.`;
  if (state.over)
    return state.winner ? `${teamName(state, state.winner)} wins` : "The match is over";
  return state.paused && "The game is paused";
}

/** @param {State} state @param {number | null} chosenSlot */
export function playerTables(state, chosenSlot) {
  if (!state.players.length) return [h("p.nothing", {}, "No players are known yet.")];
  return SIDES.map((side) =>
    h(
      "section.side",
      { class: side },
      h(
        "header",
        {},
        h("h3", {}, emblem(side), h("span.name", {}, teamName(state, side))),
        ["Level", "K / D / A", "LH / DN", "Net worth"].map((title) => h("span", {}, title)),
      ),
      state.players.filter((each) => each.side === side).map((each) => row(each, chosenSlot)),
    ),
  );
}

/** @param {Player} player @param {number | null} chosenSlot */
function row(player, chosenSlot) {
  const { slot, alive, hero_name, name } = player;
  /** @param {string[]} keys */
  const cell = (...keys) =>
    h("span.cell", { "data-key": keys[0] }, keys.map((key) => number(player[key])).join(" / "));
  /** @type {string[]} */
  const held = player.item_names ?? [];
  return h(
    "button.player",
    { "data-slot": slot, "data-dead": alive === false, "aria-pressed": slot === chosenSlot },
    h(
      "span.portrait",
      {},
      words.badge(player),
      h("span.health", {}, h("span", { style: `width: ${100 * words.healthShare(player)}%` })),
    ),
    h(
      "span.who",
      {},
      h("b", {}, hero_name ?? "No hero yet"),
      alive === false && h("em", {}, "dead"),
      h("bdi.name", {}, name),
    ),
    cell("level"),
    cell("kills", "deaths", "assists"),
    cell("last_hits", "denies"),
    cell("net_worth"),
    h(
      "span.held",
      {},
      held.map((text) => h("span", { title: text }, text)),
    ),
  );
}

/** The newest first. @param {State} state */
export function feedLines(state) {
  if (!state.feed.length) return [h("p.nothing", {}, "The feed is empty so far.")];
  const lines = state.feed.map(({ kind, text, side, time_s, elapsed_s }) =>
    h(
      "button",
      { class: side, "data-kind": kind, "data-go": elapsed_s },
      h("time", {}, clock(time_s)),
      emblem(side),
      h("span", {}, text),
    ),
  );
  return lines.reverse();
}

/** Over the chart: each span, and a pin for each kill. @param {State} edge */
export function pins({ spans, feed, elapsed_s }) {
  /** @param {number} seconds */
  const share = (seconds) => `${(100 * seconds) / (elapsed_s || 1)}%`;
  const bands = spans.map(({ kind, text, side, from_s, to_s }) => {
    const style = `left: ${share(from_s)}; width: ${share(to_s - from_s)}`;
    const attributes = { class: side, style, title: text, "data-kind": kind, "data-go": from_s };
    return h("button.span", { ...attributes, "aria-label": text }, emblem(side));
  });
  const marks = feed
    .filter(({ kind }) => kind === "kill")
    .map((line) => {
      const title = `${clock(line.time_s)} ${line.text}`;
      const style = `left: ${share(line.elapsed_s)}`;
      const attributes = { class: line.side, style, title, "data-go": line.elapsed_s };
      return h("button.pin", { ...attributes, tabindex: -1 }, emblem(line.side));
    });
  return [...bands, ...marks];
}
