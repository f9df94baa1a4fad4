// One overlay. On air, no figure is better than a stale one, so it is hidden while the server is
// away or still reads the past.

import { followStates, isPresent } from "./api.js";
import { byId, draw } from "./dom.js";
import { layOut, REST_MS } from "./layouts.js";

/** @import {State} from "./api.js" */

const stage = byId("stage");
const name = decodeURIComponent(location.pathname.replace("/overlay/", ""));

/** @param {State | null} state */
function show(state) {
  const overlay = state && isPresent(state) && state.overlays.find((each) => each.name === name);
  // The server never sees a delay that follows a #, so it could not keep it.
  const isShown = overlay && !/delay/i.test(location.hash);
  stage.classList.toggle("lost", !isShown);
  if (!isShown) return;
  document.title = `${overlay.title} · gem-stream`;
  draw(stage, layOut(state, overlay));
}

followStates(() => Object.fromEntries(new URLSearchParams(location.search)), show, REST_MS);
