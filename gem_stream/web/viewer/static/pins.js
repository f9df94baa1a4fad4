// Over the chart: a band for each span, and a pin for each kill. Those that would cover one another
// are one button, which goes to the first of them, and with each further click to the next.

import { h } from "./dom.js";
import { clock, emblem } from "./words.js";

/** @import {Label, State} from "./api.js" */
/** @typedef {{width: number, button: number}} Size in pixels: the chart's, and a button's least */
/** @typedef {Label & {go: number, left: number, right: number}} Target */

/** @param {Target[]} targets @param {(group: Target[], next: Target) => boolean} covers */
function grouped(targets, covers) {
  /** @type {Target[][]} */
  const groups = [];
  for (const target of [...targets].sort((one, other) => one.go - other.go)) {
    const last = groups.at(-1);
    if (last && covers(last, target)) last.push(target);
    else groups.push([target]);
  }
  return groups;
}

/** @param {string} name @param {Target[]} group @param {number} right */
function button(name, group, right) {
  const [{ go, kind, left, side }] = group;
  const text = group.map((each) => each.text).join("\n");
  return h(
    `button.${name}`,
    {
      class: group.every((each) => each.side === side) ? side : null,
      style: `left: ${left}px; width: ${right - left}px`,
      title: text,
      tabindex: -1,
      "aria-label": text,
      "data-id": `${name} ${go}`,
      "data-kind": kind,
      "data-go": group.map((each) => each.go).join(" "),
      "data-tells": true,
    },
    group.length > 1 ? String(group.length) : emblem(side),
  );
}

/** @param {State} edge @param {Size} size */
export function bands({ spans, elapsed_s }, size) {
  const scale = size.width / (elapsed_s || 1);
  /** @param {Target[]} group */
  const end = (group) => Math.max(...group.map(({ right }) => right));
  const targets = spans.map((span) => {
    const left = Math.min(span.from_s * scale, size.width - size.button);
    return {
      ...span,
      go: span.from_s,
      left,
      right: Math.max(span.to_s * scale, left + size.button),
    };
  });
  const gaps = spans.filter(({ kind }) => kind === "gap");
  const others = targets.filter(({ kind }) => kind !== "gap");
  return [
    ...gaps.map(({ kind, from_s, to_s }) => {
      const style = `left: ${from_s * scale}px; width: ${(to_s - from_s) * scale}px`;
      return h("div.span", { style, "data-kind": kind });
    }),
    ...grouped(others, (group, next) => next.left < end(group)).map((group) =>
      button("span", group, end(group)),
    ),
  ];
}

/** In the order of time. Dire's lie in a row of their own. @param {State} edge @param {Size} size */
export function pins(edge, size) {
  const targets = kills(edge).map((line) => {
    const left = (line.elapsed_s * size.width) / (edge.elapsed_s || 1) - size.button / 2;
    const text = `${clock(line.time_s)} ${line.text}`;
    return { ...line, text, go: line.elapsed_s, left, right: left + size.button };
  });
  return [false, true]
    .map((isDire) => targets.filter(({ side }) => (side === "dire") === isDire))
    .flatMap((row) => grouped(row, ([first], next) => next.left < first.right))
    .sort(([one], [other]) => one.go - other.go)
    .map((group) => button("pin", group, group[0].right));
}

/** @param {State} state */
export function kills({ feed }) {
  return feed.filter(({ kind }) => kind === "kill");
}
