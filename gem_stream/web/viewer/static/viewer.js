// The viewer: draws what the playhead holds, and hands it the mouse and the keys.

import { fetchOverlays } from "./api.js";
import { chart } from "./chart.js";
import { byId, draw, h } from "./dom.js";
import { turns } from "./layouts.js";
import { map } from "./map.js";
import * as panels from "./panels.js";
import { Playhead, SPEEDS } from "./playhead.js";
import { clock, simulatedTag } from "./words.js";

/** @import {Overlay, State} from "./api.js" */

const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
const head = new Playhead(show);
/** @type {Overlay[]} */
let overlays = [];
/** What is on the page. @type {{shown?: State, outline?: string}} */
let drawn = {};
let isDue = false;

/** At the next frame, however many states come before it. */
function show() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    const { shown, edge } = head;
    isDue = false;
    // A packet does not move the chart by a pixel, so once a second is enough for it.
    const outline = edge && JSON.stringify([Math.ceil(head.endS), edge.feed.length, edge.source]);
    if (edge && outline !== drawn.outline) drawEdge(edge);
    if (shown && shown !== drawn.shown) drawMoment(shown);
    drawn = { shown, outline };
    drawControls();
  });
}

function showAnew() {
  drawn = {};
  show();
}

/** @param {State} state */
function drawMoment(state) {
  const glideS = head.moment === null ? 0.25 : Math.min(1 / head.speed, 1) * Number(head.isPlaying);
  const turnOverlays = overlays.filter(({ layout }) => layout === "turns");
  draw(byId("score-line"), panels.scoreLine(state));
  draw(byId("map"), map(state, glideS));
  draw(byId("banner"), panels.banner(state));
  draw(byId("players"), panels.playerTables(state, head.slot));
  draw(
    byId("turns"),
    turnOverlays.map((overlay) => turns(state, overlay)),
  );
  draw(byId("feed"), panels.feedLines(state));
}

/** The chart is of the whole match so far, whichever moment is shown. @param {State} edge */
function drawEdge(edge) {
  const [box, [curve], { warnings }] = [byId("chart"), edge.curves, edge.source];
  const letter = Number.parseFloat(getComputedStyle(box).fontSize);
  const size = { width: box.clientWidth, height: box.clientHeight, letter };
  draw(box, curve && chart("hatch", curve.points, size));
  draw(byId("chart-title"), curve?.title);
  draw(byId("pins"), panels.pins(edge));
  draw(
    byId("about"),
    simulatedTag(edge),
    edge.match?.match_id ? `Match ${edge.match.match_id}` : "",
  );
  draw(
    byId("warnings"),
    warnings.map((warning) => h("li", {}, warning)),
  );
  byId("lacks").hidden = !warnings.length;
}

/** @returns {[status: string, text: string]} */
function status() {
  if (head.isLost) return ["lost", "The server is gone. Trying again…"];
  if (!head.edge) return ["reading", "Connecting…"];
  const { source, time_s, elapsed_s } = head.edge;
  if (source.status === "reading") return ["reading", `Reading the match… ${clock(time_s)}`];
  if (source.status === "ended") {
    return source.trouble
      ? ["trouble", `The source ended early: ${source.trouble}`]
      : ["ended", `The source ends at ${clock(time_s)}`];
  }
  if (source.trouble) return ["trouble", `Waiting for the source: ${source.trouble}`];
  if (elapsed_s === null) return ["reading", "Waiting for the match to begin…"];
  return ["live", head.moment === null ? "Live" : `${clock(head.endS - head.moment)} behind live`];
}

function drawControls() {
  const [kind, text] = status();
  const moment = head.moment ?? head.endS;
  draw(byId("status"), h("span", { "data-status": kind, title: text }, text));
  draw(byId("refusal"), head.refusal && `That moment cannot be shown: ${head.refusal}`);
  draw(byId("follow"), head.isLive ? "Live" : "End");
  byId("follow").ariaPressed = String(head.moment === null);
  byId("play").ariaLabel = head.isRunning ? "Pause" : "Play";
  byId("ahead").style.left = `${(100 * moment) / (head.endS || 1)}%`;
  document.body.classList.toggle("lost", head.isLost);
  speed.value = String(head.speed);
  scrubber.max = String(head.endS);
  scrubber.value = String(moment);
  scrubber.ariaValueText = clock(head.shown?.time_s ?? null);
}

/** @param {number} steps */
function changeSpeed(steps) {
  head.setSpeed(SPEEDS[SPEEDS.indexOf(head.speed) + steps] ?? head.speed);
}

/** @type {Record<string, (event: KeyboardEvent) => void>} */
const KEYS = {
  " ": () => head.toggle(),
  ArrowLeft: ({ shiftKey }) => head.skip(shiftKey ? -60 : -5),
  ArrowRight: ({ shiftKey }) => head.skip(shiftKey ? 60 : 5),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "-": () => changeSpeed(-1),
  Home: () => head.seek(0),
  End: () => head.follow(),
  Escape: () => head.choose(null),
  ...Object.fromEntries([..."1234567890"].map((key, slot) => [key, () => head.choose(slot)])),
};

document.addEventListener("keydown", (event) => {
  const isForOthers = event.ctrlKey || event.metaKey || event.altKey || event.target === speed;
  if (isForOthers || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key](event);
});
document.addEventListener("click", ({ target }) => {
  const { go, slot } =
    /** @type {HTMLElement | null} */ (
      /** @type {Element} */ (target).closest("[data-go], [data-slot]")
    )?.dataset ?? {};
  if (go) head.seek(Number(go));
  if (slot) head.choose(Number(slot));
});
byId("play").addEventListener("click", () => head.toggle());
byId("follow").addEventListener("click", () => head.follow());
scrubber.addEventListener("input", () => head.seek(scrubber.valueAsNumber));
speed.addEventListener("change", () => head.setSpeed(Number(speed.value)));
new ResizeObserver(showAnew).observe(byId("chart"));

draw(
  speed,
  SPEEDS.map((each) => h("option", { value: each }, `${each}×`)),
);
overlays = await fetchOverlays();
showAnew();
