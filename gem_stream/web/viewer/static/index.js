// The overlays' index: a preview of each, and its address with the delay that is typed.

import { followStates, isPresent, parameter, search } from "./api.js";
import { byId, draw, h } from "./dom.js";
import { layOut, REST_MS } from "./layouts.js";
import { parseSeconds } from "./words.js";

/** @import {Overlay, State} from "./api.js" */

const field = /** @type {HTMLInputElement} */ (byId("delay"));
/** The last that was well typed. */
let delay = parameter("delay");
/** @type {State | undefined} */
let latest;

const query = () => ({ delay, at: parameter("at") });

/** @param {Overlay} overlay */
function entry(overlay) {
  const { name, title, width, height } = overlay;
  const address = `${location.origin}/overlay/${encodeURIComponent(name)}${search(query())}`;
  const room = byId(`preview-${name}`)?.clientWidth ?? width;
  const shown = latest && isPresent(latest) ? layOut(latest, overlay) : null;
  return h(
    "article",
    { style: `flex: ${width} 1 ${width * 0.7}px; max-width: ${width + 32}px` },
    h("h2", {}, title, h("span.size", {}, `${width} × ${height}`)),
    h("a.address", { href: address }, address),
    h(
      "div.preview",
      {},
      h(
        "div",
        { id: `preview-${name}`, style: `aspect-ratio: ${width} / ${height}` },
        h("div.scaled", { style: `scale: ${room / width}` }, shown),
        !shown?.children.length && h("p.nothing", {}, "Nothing to show yet"),
      ),
    ),
  );
}

function show() {
  draw(byId("overlays"), latest?.overlays.map(entry));
  byId("viewer").setAttribute("href", `/${search({ delay })}`);
}

/** While the delay is mistyped, there is no address to copy. */
function takeDelay() {
  const seconds = parseSeconds(field.value);
  byId("mistyped").hidden = seconds !== null;
  byId("overlays").hidden = seconds === null;
  field.ariaInvalid = String(seconds === null);
  if (seconds === null) return;
  delay = seconds ? String(seconds) : null;
  history.replaceState(null, "", location.pathname + search(query()));
  show();
}

field.value = delay ?? "0";
field.addEventListener("input", takeDelay);
new ResizeObserver(show).observe(document.body);
followStates(
  query,
  (state) => {
    latest = state ?? latest;
    byId("lost").hidden = state !== null;
    show();
  },
  REST_MS,
);
