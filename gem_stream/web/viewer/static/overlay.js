// One overlay. On air, no figure is better than a stale one, so it fades while the server is away.

import { fetchOverlays, parameter, Stream } from "./api.js";
import { byId, draw } from "./dom.js";
import { layOut } from "./layouts.js";

const stage = byId("stage");
const name = decodeURIComponent(location.pathname.replace("/overlay/", ""));
const overlay = (await fetchOverlays()).find((each) => each.name === name);

if (overlay) {
  document.title = `${overlay.title} · gem-stream`;
  const stream = new Stream(
    (state) => {
      stage.classList.remove("lost");
      draw(stage, layOut(state, overlay));
    },
    () => stage.classList.add("lost"),
  );
  stream.open({ delay: parameter("delay"), at: parameter("at") });
}
