// The map: a diagram of our own in world units, and on it the marks and the heroes.

import { h } from "./dom.js";
import { healthShare, initials, number } from "./words.js";

/** @import {Chosen, Mark, Player, State} from "./api.js" */

const [WEST, NORTH, UNITS, SIZE] = [7900, 24700, 16.8, 1000];
const JUMP = 1500 / UNITS; // a hero that moves further at once has not walked

const LANES = [
  "M128 800V235Q128 135 228 135H800",
  "M200 858H782Q882 858 882 758V205",
  "M175 806L820 205",
];
const RIVER = "M-10 235C90 245 150 262 235 312S380 440 478 510S640 590 735 660S900 770 1010 775";
const BASES = {
  radiant: "M40 680H190Q215 680 233 698L284 752Q300 770 300 795V945H40Z",
  dire: "M960 335H815Q790 335 773 318L712 252Q695 234 695 210V55H960Z",
};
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

/** @param {number} x @param {number} y */
function place(x, y) {
  return [(x - WEST) / UNITS, (NORTH - y) / UNITS].map((each) => Math.round(each * 10) / 10);
}

const GROUND = h(
  "g.ground",
  {},
  h("path.land.radiant", { d: `${RIVER}V1000H0Z` }),
  h("path.land.dire", { d: `${RIVER}V0H0Z` }),
  h("path.bank", { d: RIVER }),
  h("path.river", { d: RIVER }),
  LANES.map((d) => h("path.lane", { d })),
  Object.entries(BASES).map(([side, d]) => h("path.base", { d, class: side })),
  h("text.radiant", { x: 42, y: 978 }, "● Radiant"),
  h("text.dire", { x: 958, y: 39, "text-anchor": "end" }, "Dire ◆"),
);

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
  return h(
    "svg",
    { viewBox: `0 0 ${SIZE} ${SIZE}`, role: "img", "aria-label": "The map" },
    GROUND,
    h("g.chosen", {}, chosen && whereabouts(chosen)),
    h("g", {}, marks.map(mark)),
    layers,
  );
}

/** @param {Mark} mark */
function mark({ kind, text, side, x, y }) {
  const transform = `translate(${place(x, y)})`;
  const d = SYMBOLS[kind] ?? DOT;
  return h("path.mark", { class: side, "data-kind": kind, d, transform }, h("title", {}, text));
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
  const life = isDead ? "dead" : `${number(health)} of ${number(max_health)} health`;
  return h(
    "g.hero",
    {
      class: side,
      "data-slot": slot,
      "data-dead": isDead,
      "data-chosen": chosen && chosen.slot === slot,
      style: `transform: translate(${x}px, ${y}px); transition-duration: ${seconds}s`,
    },
    h("title", {}, `${hero_name ?? "A hero"}: ${life}`),
    h("path.body", { d: OUTLINES[side] }),
    h("text", { y: 6 }, initials(hero_name)),
    isDead && h("path.cross", { d: "M-17-17L17 17M17-17L-17 17" }),
    !isDead && h("rect.empty", { x: -21, y: -36, width: 42, height: 8, rx: 2 }),
    !isDead && h("rect.full", { x: -19.5, y: -34.5, width: 39 * healthShare(player), height: 5 }),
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
