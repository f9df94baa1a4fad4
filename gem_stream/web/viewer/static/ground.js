// The map's frame, and what lies under all else: the user's picture, or a sketch of our own.

import { MAP_PICTURE } from "./art.js";
import { h } from "./dom.js";

/** The frame is SIZE wide and high, and one of those is so many UNITS of the world. */
export const [SIZE, UNITS] = [1000, 16.8];
const [WEST, NORTH] = [7900, 24700];
const [CENTRE, PICTURE_REACH] = [16384, 9472];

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

/** A place of the world, in the frame. @param {number} x @param {number} y */
export function place(x, y) {
  return [(x - WEST) / UNITS, (NORTH - y) / UNITS].map((each) => Math.round(each * 10) / 10);
}

function sketch() {
  return [
    h("path.land.radiant", { d: `${RIVER}V1000H0Z` }),
    h("path.land.dire", { d: `${RIVER}V0H0Z` }),
    h("path.bank", { d: RIVER }),
    h("path.river", { d: RIVER }),
    ...LANES.map((d) => h("path.lane", { d })),
    ...Object.entries(BASES).map(([side, d]) => h("path.base", { d, class: side })),
  ];
}

/** @param {string} href */
function picture(href) {
  const [x, y] = place(CENTRE - PICTURE_REACH, CENTRE + PICTURE_REACH);
  const width = (2 * PICTURE_REACH) / UNITS;
  return h("image", { href, x, y, width, height: width, preserveAspectRatio: "none" });
}

export function ground() {
  return h(
    "g.ground",
    { "aria-hidden": true },
    MAP_PICTURE ? picture(MAP_PICTURE) : sketch(),
    h("text.radiant", { x: 42, y: 978 }, "● Radiant"),
    h("text.dire", { x: 958, y: 39, "text-anchor": "end" }, "Dire ◆"),
  );
}
