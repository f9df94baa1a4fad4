// The viewer: draws what the playhead holds, and hands it the mouse and the keys.

import { search } from "./api.js";
import { chart } from "./chart.js";
import { byId, draw, h } from "./dom.js";
import { turns } from "./layouts.js";
import { keepTabStops } from "./lists.js";
import { map } from "./map.js";
import * as panels from "./panels.js";
import { bands, kills, pins } from "./pins.js";
import { Playhead, SPEEDS } from "./playhead.js";
import { clock, matchClock, simulatedTag } from "./words.js";

/** @import {State} from "./api.js" */

const STEP_S = 5;
const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
const help = byId("help");
const head = new Playhead(show);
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
    keepTabStops();
  });
}

function showAnew() {
  drawn = {};
  show();
}

/** @param {State} state */
function drawMoment(state) {
  const glideS = head.moment === null ? 0.25 : Math.min(1 / head.speed, 1) * Number(head.isPlaying);
  const turnOverlays = state.overlays.filter(({ layout }) => layout === "turns");
  draw(byId("score-line"), panels.scoreLine(state));
  draw(byId("map"), map(state, glideS));
  draw(byId("banner"), panels.banner(state));
  draw(byId("players"), panels.playerTables(state, head.slot));
  draw(
    byId("turns"),
    turnOverlays.map((overlay) => turns(state, overlay)),
  );
  drawFeed(state);
}

/** While it has the focus it loses no lines, so that none moves away from a click or from Enter.
 * @param {State} state */
function drawFeed({ feed: lines }) {
  const feed = byId("feed");
  const held = feed.contains(document.activeElement) ? feed.childElementCount : 0;
  draw(feed, panels.feedLines(lines, head.edge?.feed.slice(lines.length, held) ?? []));
}

/** The chart is of the whole match so far, whichever moment is shown. @param {State} edge */
function drawEdge(edge) {
  const [box, [curve], { warnings }] = [byId("chart"), edge.curves, edge.source];
  const letter = Number.parseFloat(getComputedStyle(box).fontSize);
  const size = { width: box.clientWidth, height: box.clientHeight, letter };
  draw(box, curve && chart("hatch", curve.points, size));
  draw(byId("chart-title"), curve?.title);
  const button = Number.parseFloat(getComputedStyle(byId("pins")).fontSize) * 1.25;
  draw(byId("spans"), bands(edge, { ...size, button }));
  draw(byId("pins"), pins(edge, { ...size, button }));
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
  if (!head.latest) return ["reading", "Connecting…"];
  const { source, time_s, elapsed_s } = head.latest;
  if (source.status === "reading") return ["reading", `Reading the match… ${clock(time_s)}`];
  if (source.status === "ended") {
    return source.trouble
      ? ["trouble", `The source ended early: ${source.trouble}`]
      : ["ended", `The source ends at ${matchClock(head.latest)}`];
  }
  if (source.trouble) return ["trouble", `Waiting: ${source.trouble}`];
  if (source.is_catching_up) return ["reading", "Waiting for the source…"];
  if (elapsed_s === null) return ["reading", "Waiting for the match to begin…"];
  return ["live", head.moment === null ? "Live" : `${clock(head.endS - head.moment)} behind live`];
}

function drawControls() {
  const [kind, text] = status();
  const moment = head.moment ?? head.endS;
  draw(byId("status"), h("span", { "data-status": kind, title: text }, text));
  draw(byId("refusal"), head.refusal && `That moment cannot be shown: ${head.refusal}`);
  draw(byId("caption"), document.activeElement?.closest("[data-tells]")?.ariaLabel);
  draw(byId("follow"), head.isLive ? "Live" : "End");
  byId("follow").ariaPressed = String(head.moment === null);
  byId("play").ariaLabel = head.isRunning ? "Pause" : "Play";
  byId("ahead").style.left = `${(100 * moment) / (head.endS || 1)}%`;
  document.body.classList.toggle("lost", !head.isReady);
  byId("overlays").setAttribute("href", `/overlay/${search({ delay: head.delay })}`);
  speed.value = String(head.speed);
  scrubber.max = String(head.endS);
  scrubber.value = String(moment);
  scrubber.ariaValueText = clock(head.shown?.time_s ?? null);
}

/** @param {number} steps */
function changeSpeed(steps) {
  head.setSpeed(SPEEDS[SPEEDS.indexOf(head.speed) + steps] ?? head.speed);
}

/** To the next kill, or the one before. @param {1 | -1} direction */
function goToKill(direction) {
  const moment = head.moment ?? head.endS;
  const leeway = head.isRunning && direction < 0 ? head.speed : 0; // for the kill just played past
  const times = (head.edge ? kills(head.edge) : []).map(({ elapsed_s }) => elapsed_s);
  const beyond = times.filter((time) => (time - moment) * direction > leeway);
  if (beyond.length) head.seek(beyond[direction > 0 ? 0 : beyond.length - 1]);
}

function bringMapIntoView() {
  if (byId("map").getBoundingClientRect().top < 0) scrollTo(0, 0);
}

/** Closes the help or the caption, or else lets go of the chosen hero. */
function letGo() {
  const told = /** @type {HTMLElement | null} */ (document.querySelector("[data-tells]:focus"));
  if (help.matches(":popover-open")) help.hidePopover();
  else if (told) told.blur();
  else head.choose(null);
}

/** By the key in lower case. @type {Record<string, (event: KeyboardEvent) => void>} */
const KEYS = {
  " ": () => head.toggle(),
  arrowleft: ({ shiftKey }) => head.skip(shiftKey ? -60 : -STEP_S),
  arrowright: ({ shiftKey }) => head.skip(shiftKey ? 60 : STEP_S),
  n: () => goToKill(1),
  p: () => goToKill(-1),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "-": () => changeSpeed(-1),
  home: () => head.seek(0),
  end: () => head.follow(),
  escape: letGo,
  "?": () => help.togglePopover(),
  ...Object.fromEntries([..."1234567890"].map((key, slot) => [key, () => head.choose(slot)])),
};

document.addEventListener("keydown", (event) => {
  const act = KEYS[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act(event);
});
document.addEventListener("click", ({ target, detail: clicks }) => {
  const hit = /** @type {HTMLElement | null} */ (
    /** @type {Element} */ (target).closest("[data-go], [data-slot], [data-tells]")
  );
  if (!hit || clicks > 1) return;
  hit.focus({ preventScroll: true }); // Safari gives a button no focus by itself
  const times = hit.dataset.go?.split(" ").map(Number);
  if (times) head.seek(times[(times.indexOf(head.moment ?? -1) + 1) % times.length]);
  if (hit.dataset.slot) head.choose(Number(hit.dataset.slot));
  if (clicks) bringMapIntoView();
});
document.addEventListener("focusin", ({ target }) => {
  if (/** @type {Element} */ (target).matches("[data-tells]")) bringMapIntoView();
  show();
});
document.addEventListener("focusout", showAnew);
byId("back").addEventListener("click", () => head.skip(-STEP_S));
byId("on").addEventListener("click", () => head.skip(STEP_S));
byId("play").addEventListener("click", () => head.toggle());
byId("follow").addEventListener("click", () => head.follow());
scrubber.addEventListener("input", () => head.seek(scrubber.valueAsNumber));
speed.addEventListener("change", () => head.setSpeed(Number(speed.value)));
new ResizeObserver(showAnew).observe(byId("chart"));

draw(
  speed,
  SPEEDS.map((each) => h("option", { value: each }, `${each}×`)),
);
showAnew();
