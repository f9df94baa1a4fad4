// An element with `data-list` is one stop for Tab. The up and down arrows move inside it.

/** @param {Element} list */
function entries(list) {
  return /** @type {HTMLElement[]} */ ([...list.querySelectorAll("[tabindex]")]);
}

/** Each list's stop is the entry that has the focus, or else its first. */
export function keepTabStops() {
  for (const all of [...document.querySelectorAll("[data-list]")].map(entries)) {
    const stop = all.find((each) => each === document.activeElement) ?? all[0];
    for (const each of all) {
      const index = each === stop ? 0 : -1;
      if (each.tabIndex !== index) each.tabIndex = index;
    }
  }
}

document.addEventListener("focusin", keepTabStops);
document.addEventListener("keydown", (event) => {
  const entry = /** @type {HTMLElement} */ (event.target);
  const [list, step] = [entry.closest("[data-list]"), { ArrowUp: -1, ArrowDown: 1 }[event.key]];
  if (!list || !step) return;
  event.preventDefault();
  const all = entries(list);
  all.at((all.indexOf(entry) + step) % all.length)?.focus();
});
