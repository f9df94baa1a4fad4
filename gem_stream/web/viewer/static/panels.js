// The viewer's panels, each a plain function of a state.

import { icon } from "./art.js";
import { h } from "./dom.js";
import * as words from "./words.js";

/** @import {Line, Player, State} from "./api.js" */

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
  return [left, h("time", { id: "clock" }, words.matchClock(state)), right];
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
  const names = player.item_names ?? [];
  const held = names.map((title, at) => {
    const src = icon(player.items?.[at]);
    return src ? h("img", { src, title, alt: title }) : h("span", { title }, title);
  });
  const share = words.healthShare(player);
  return h(
    "button.player",
    {
      tabindex: -1,
      "data-slot": slot,
      "data-dead": alive === false,
      "aria-pressed": slot === chosenSlot,
    },
    h(
      "span.portrait",
      {},
      words.badge(player),
      share !== null && h("span.health", {}, h("span", { style: `width: ${100 * share}%` })),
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
    h("span.held", {}, held),
  );
}

/** The newest first. @param {Line[]} lines @param {Line[]} ahead of the moment that is shown */
export function feedLines(lines, ahead) {
  const buttons = [...lines, ...ahead].map(({ id, kind, text, side, time_s, elapsed_s }, at) =>
    h(
      "button",
      {
        class: side,
        tabindex: -1,
        "data-id": id ?? `${elapsed_s} ${text}`,
        "data-kind": kind,
        "data-go": elapsed_s,
        "data-ahead": at >= lines.length,
      },
      h("time", {}, clock(time_s)),
      emblem(side),
      h("span", {}, text),
    ),
  );
  return buttons.length ? buttons.reverse() : [h("p.nothing", {}, "The feed is empty so far.")];
}
