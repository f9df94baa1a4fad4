// The addresses of the pictures that the user has. Whatever has none is shown in words.

/** @type {Set<string>} */
const PICTURES = new Set(
  await fetch("/art.json")
    .then((response) => response.json())
    .catch(() => []),
);

/** @param {string} place */
function address(place) {
  return PICTURES.has(place) ? `/art/${place}` : null;
}

export const MAP_PICTURE = address("map");

/** @param {string | null | undefined} name the game's own, of a hero or an item */
export function icon(name) {
  return address(`icons/${name}`);
}

/** A hero's larger picture, or else its icon. @param {string | null | undefined} name */
export function portrait(name) {
  return address(`portraits/${name}`) ?? icon(name);
}
