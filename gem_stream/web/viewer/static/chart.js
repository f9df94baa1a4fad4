// A lead over time. Radiant's lies above the line and is plain; Dire's lies below and is hatched.

import { h } from "./dom.js";
import { clock, short } from "./words.js";

/** @import {Point} from "./api.js" */

/** How far the chart reaches at least, and the words for a lead of some size.
 * @typedef {{least: number, label: (size: number) => string}} Unit */
/** @type {Unit} */
const AMOUNT = { least: 1000, label: (size) => `+${short(size)}` };
const TICKS_S = [10, 30, 60, 120, 300, 600, 1200, 3600];

/** The round number that is next below. @param {number} value */
function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([5, 2].find((step) => step * power <= value) ?? 1);
}

/**
 * @param {string} id unique on the page
 * @param {Point[]} points
 * @param {{width: number, height: number, letter: number}} size in pixels
 * @param {Unit} [unit]
 */
export function chart(id, points, { width, height, letter }, unit = AMOUNT) {
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  const values = points.map(([, , value]) => value ?? 0);
  const reach = Math.max(unit.least, ...values.map(Math.abs));
  const [high, low] = [Math.max(reach / 3, ...values), Math.min(-reach / 3, ...values)];
  const [top, bottom] = [letter * 0.7, height - letter * 1.9];
  /** @param {number} elapsed */
  const x = (elapsed) => ((elapsed - first) / (last - first || 1)) * width;
  /** @param {number} value */
  const y = (value) => top + ((high - value) / (high - low)) * (bottom - top);

  const runs = knownRuns(points).map((run) => run.map(([at, value]) => [x(at), y(value)]));
  const line = runs.map((run) => `M${run.map((p) => p.map((n) => n.toFixed(1))).join("L")}`);
  const area = runs.map((run, at) => `${line[at]}V${y(0)}H${run[0][0]}Z`).join("");
  const halves = { radiant: [0, y(0)], dire: [y(0), height] };
  const levels = [high, low].filter((end) => Math.abs(y(end) - y(0)) > letter * 1.6);
  return h(
    "svg.chart",
    { viewBox: `0 0 ${width} ${height}`, "font-size": letter, "aria-hidden": true },
    h(
      "pattern",
      { id, width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      h("path.hatch", { d: "M3 0V6" }),
    ),
    ticks(points, width / (letter * 6)).flatMap(([at, time]) => [
      h("path.rule", { d: `M${x(at)} 0V${bottom + 4}` }),
      x(at) < width - letter * 3.2 && h("text", { x: x(at) + 4, y: height - 4 }, clock(time)),
    ]),
    Object.entries(halves).map(([side, [from, to]]) =>
      h(
        "svg",
        { class: side, y: from, height: to - from, viewBox: `0 ${from} ${width} ${to - from}` },
        h("path.area", { d: area }),
        side === "dire" && h("path", { d: area, fill: `url(#${id})` }),
        h("path.line", { d: line.join("") }),
      ),
    ),
    h("path.zero", { d: `M0 ${y(0)}H${width}` }),
    levels.map((end) => {
      const level = Math.sign(end) * roundDown(Math.abs(end));
      const text = `${level > 0 ? "●" : "◆"} ${unit.label(Math.abs(level))}`;
      return h(
        "g.level",
        { class: level > 0 ? "radiant" : "dire" },
        h("path.rule", { d: `M0 ${y(level)}H${width}` }),
        h("text", { x: 4, y: y(level) + letter * 0.35 }, text),
      );
    }),
  );
}

/** The line is broken where the value is unknown. @param {Point[]} points */
function knownRuns(points) {
  /** @type {number[][][]} */
  const runs = [[]];
  for (const [elapsed, , value] of points) {
    if (value === null) runs.push([]);
    else runs[runs.length - 1].push([elapsed, value]);
  }
  return runs.filter((run) => run.length);
}

/** Round game times, each after its elapsed time. @param {Point[]} points @param {number} most */
function ticks(points, most) {
  const length = points[points.length - 1][0] - points[0][0];
  const every = TICKS_S.find((each) => length / each <= most) ?? length;
  return points.flatMap(([elapsed, time], at) => {
    const before = at ? points[at - 1][1] : time && time - 0.01;
    if (time === null || before === null) return [];
    const round = Math.floor(time / every) * every;
    return round > before ? [[elapsed - (time - round), round]] : [];
  });
}
