// The map: the marks and the heroes, on the ground.

import { icon } from "./art.js";
import { h } from "./dom.js";
import { ground, place, SIZE, UNITS } from "./ground.js";
import { healthShare, initials, number } from "./words.js";

/** @import {Chosen, Mark, Player, State} from "./api.js" */

const JUMP = 1500 / UNITS; // a hero that moves further at once has not walked

/** By kind, each about 20 across. Any other kind is a dot. @type {Record<string, string>} */
const SYMBOLS = {
  tower: "M-8 10V-3L-10-5V-11H-5V-7H-2.5V-11H2.5V-7H5V-11H10V-5L8-3V10Z",
  barracks: "M-6 6V-2L0-7L6-2V6Z",
  ancient: "M0-20L6-7L19-6L10 4L12 18L0 11L-12 18L-10 4L-19-6L-6-7Z",
  observer: "M-12 0Q0-13 12 0Q0 13-12 0ZM-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  sentry: "M0-9L8 6H-8ZM-2 1a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  death: "M-8-5L-5-8L0-3L5-8L8-5L3 0L8 5L5 8L0 3L-5 8L-8 5L-3 0Z",
};
const DOT = "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0";
const OUTLINES = {
  radiant: "M-20 0a20 20 0 1 0 40 0a20 20 0 1 0-40 0",
  dire: "M-3-24Q0-27 3-24L24-3Q27 0 24 3L3 24Q0 27-3 24L-24 3Q-27 0-24-3Z",
};

// It keeps a hero's place among its siblings, and has another tag, so no hero glides in from it.
const ABSENT = h("desc");
/** @type {Map<number, number[]>} */
const lastPlaces = new Map();

/** @param {State} state @param {number} glideS how long a hero takes to its new place */
export function map(state, glideS) {
  const { chosen, marks, players } = state;
  /** The dead lie under the living, and the chosen hero on top. @param {Player} player */
  const layerOf = ({ slot, alive }) => (slot === chosen?.slot ? 2 : Number(alive !== false));
  const layers = [0, 1, 2].map((layer) => {
    const shown = players.map((each) =>
      layerOf(each) === layer ? hero(each, chosen, glideS) : ABSENT,
    );
    return h("g", {}, shown);
  });
  /** @param {Mark} each */
  const standing = (each) => mark(each, chosen && (each.slot === chosen.slot ? "own" : "other"));
  const deaths = marks.filter(({ kind }) => kind === "death"); // heroes would hide them
  return h(
    "svg",
    { viewBox: `0 0 ${SIZE} ${SIZE}`, role: "group", "aria-label": "The map" },
    ground(state.map),
    h("g.chosen", {}, chosen && whereabouts(chosen)),
    h(
      "g",
      {},
      chosen?.gone.map((each) => mark(each, "gone")),
    ),
    h("g", {}, marks.filter((each) => !deaths.includes(each)).map(standing)),
    layers,
    h("g", {}, deaths.map(standing)),
  );
}

/** A player's mark can be reached by touch and by keyboard, and then tells its text.
 * @param {Mark} mark @param {"own" | "other" | "gone" | null} whose as the chosen hero sees it */
function mark({ kind, text, side, x, y, slot }, whose) {
  const label = whose === "gone" ? `Earlier: ${text}` : text;
  const reachable = slot !== null && { tabindex: -1, "data-tells": true, "data-whose": whose };
  return h(
    "g.mark",
    {
      class: side,
      "data-id": `${kind} ${x} ${y}`,
      "data-kind": kind,
      transform: `translate(${place(x, y)})`,
      role: "img",
      "aria-label": label,
      ...reachable,
    },
    h("title", {}, label),
    reachable && h("circle", { r: 18 }),
    h("path", { d: SYMBOLS[kind] ?? DOT }),
  );
}

/** @param {Player} player @param {Chosen | null} chosen @param {number} glideS */
function hero(player, chosen, glideS) {
  const { slot, side, hero_name, alive, health, max_health } = player;
  if (player.x === null || player.y === null) return ABSENT;
  const [x, y] = place(player.x, player.y);
  const [lastX, lastY] = lastPlaces.get(slot) ?? [x, y];
  lastPlaces.set(slot, [x, y]);
  const seconds = Math.hypot(x - lastX, y - lastY) > JUMP ? 0 : glideS;
  const isDead = alive === false;
  const [href, share] = [icon(player.hero), healthShare(player)];
  const vitals = share === null ? "unknown" : `${number(health)} of ${number(max_health)}`;
  return h(
    "g.hero",
    {
      class: side,
      "data-slot": slot,
      "data-dead": isDead,
      "data-icon": href !== null,
      "data-chosen": chosen && chosen.slot === slot,
      style: `transform: translate(${x}px, ${y}px); transition-duration: ${seconds}s`,
    },
    h("title", {}, `${hero_name ?? "A hero"}: ${isDead ? "dead" : `${vitals} health`}`),
    h("path.body", { d: OUTLINES[side] }),
    href
      ? h("image", { href, x: -18, y: -18, width: 36, height: 36 })
      : h("text", { y: 6 }, initials(hero_name)),
    isDead && h("path.cross", { d: "M-17-17L17 17M17-17L-17 17" }),
    !isDead &&
      share !== null && [
        h("rect.empty", { x: -21, y: -36, width: 42, height: 8, rx: 2 }),
        h("rect.full", { x: -19.5, y: -34.5, width: 39 * share, height: 5 }),
      ],
  );
}

/** The dwell grid, with the trail over it. @param {Chosen} chosen */
function whereabouts({ trail, dwell, cell }) {
  const most = Math.max(...dwell.map(([, , count]) => count));
  const cells = dwell.map(([west, south, count]) => {
    const [x, y] = place(west, south + cell);
    const opacity = (0.12 + 0.78 * Math.sqrt(count / most)).toFixed(2);
    return h("rect", { x, y, width: cell / UNITS - 1.5, height: cell / UNITS - 1.5, opacity });
  });
  const places = trail.map(([x, y]) => place(x, y));
  const steps = places.map(([x, y], at) => {
    const isWalk = at && Math.hypot(x - places[at - 1][0], y - places[at - 1][1]) <= JUMP;
    return `${isWalk ? "L" : "M"}${x} ${y}`;
  });
  return [h("g.dwell", {}, cells), h("path.trail", { d: steps.join("") })];
}
