// The overlays' index. One stream serves all previews.

import { fetchOverlays, parameter, Stream, search } from "./api.js";
import { byId, draw, h } from "./dom.js";
import { layOut } from "./layouts.js";

/** @import {Overlay, State} from "./api.js" */

const delay = /** @type {HTMLInputElement} */ (byId("delay"));
const overlays = await fetchOverlays();
/** @type {State | undefined} */
let latest;

const query = () => {
  return { delay: delay.valueAsNumber > 0 ? delay.valueAsNumber : null, at: parameter("at") };
};

/** @param {Overlay} overlay */
function entry(overlay) {
  const { name, title, width, height } = overlay;
  const address = `${location.origin}/overlay/${encodeURIComponent(name)}${search(query())}`;
  const room = byId(`preview-${name}`)?.clientWidth ?? width;
  const shown = latest && layOut(latest, overlay);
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

const show = () => draw(byId("overlays"), overlays.map(entry));
const stream = new Stream(
  (state) => {
    latest = state;
    byId("lost").hidden = true;
    show();
  },
  () => {
    byId("lost").hidden = false;
  },
);

delay.value = parameter("delay") ?? "0";
delay.addEventListener("input", () => {
  stream.open(query());
  show();
});
new ResizeObserver(show).observe(document.body);
stream.openWhileSeen(query);
