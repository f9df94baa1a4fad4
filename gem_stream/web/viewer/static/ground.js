// The map's frame, and what lies under all else: the match's map, or the user's picture of it.

import { MAP_PICTURE } from "./art.js";
import { h } from "./dom.js";

/** @import {Ground, Landmark} from "./api.js" */

const [WEST, NORTH, WORLD] = [6912, 25856, 18944];
/** The frame is SIZE wide and high, and one of those is so many UNITS of the world. */
export const [SIZE, UNITS] = [1000, WORLD / 1000];
/** These show as their name, and the others as a dot. @type {Record<string, string>} */
const WORDS = { roshan: "Roshan", tormentor: "Tormentor", gate: "Gate" };

/** A place of the world, in the frame. @param {number} x @param {number} y */
export function place(x, y) {
  return [(x - WEST) / UNITS, (NORTH - y) / UNITS].map((each) => Math.round(each * 10) / 10);
}

/** @param {number[][]} points */
function line(points) {
  return `M${points.map(([x, y]) => place(x, y)).join("L")}`;
}

/** @param {Ground} map */
function land({ paths, path_width, bases }) {
  return [
    h("rect.land", { width: SIZE, height: SIZE }),
    h("path.lane", { d: paths.map(line).join(""), "stroke-width": path_width / UNITS }),
    ...Object.entries(bases).map(([side, at]) =>
      h("path.base", { d: `${line(at)}Z`, class: side }),
    ),
  ];
}

/** @param {Landmark} landmark */
function spot({ kind, x, y, box }) {
  const [cx, cy] = place(x, y);
  if (WORDS[kind]) return h("text.spot", { x: cx, y: cy + 5 }, WORDS[kind]);
  if (!box) return h("circle.spot", { cx, cy, r: kind === "camp" ? 16 : 6, "data-kind": kind });
  const [[west, south], [east, north]] = [place(box[0], box[1]), place(box[2], box[3])];
  return h("path.spot", { d: `M${west} ${south}H${east}V${north}H${west}Z`, "data-kind": kind });
}

/** @param {Ground | null} map */
export function ground(map) {
  const picture = { href: MAP_PICTURE, width: SIZE, height: SIZE, preserveAspectRatio: "none" };
  return h(
    "g.ground",
    { "aria-hidden": true },
    h("g", {}, MAP_PICTURE ? h("image", picture) : map && land(map)),
    h("g", {}, map?.spots.map(spot)),
    h("text.note", { x: 990, y: 990 }, map?.note ?? ""),
    h("text.radiant", { x: 16, y: 984 }, "● Radiant"),
    h("text.dire", { x: 984, y: 32, "text-anchor": "end" }, "Dire ◆"),
  );
}
