// Brings the page into line with a description of it. A string is always text, never markup.

/**
 * @typedef {Record<string, string | number | boolean | null | undefined>} Attributes
 * @typedef {{tag: string, attributes: Attributes, children: (Tree | string)[]}} Tree
 * @typedef {Tree | string | false | null | undefined} Child
 */

const SVG = "http://www.w3.org/2000/svg";
/** @type {WeakMap<Node, Tree>} */
const drawnFrom = new WeakMap();

/**
 * @param {string} name a tag and its classes, such as `li.kill.dire`
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 * @returns {Tree}
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const className = [...classes, attributes.class].filter(Boolean).join(" ") || null;
  return { tag, attributes: { ...attributes, class: className }, children: present(children) };
}

/** @param {(Child | Child[])[]} children */
function present(children) {
  return /** @type {(Tree | string)[]} */ (children.flat().filter(Boolean));
}

/** @param {Tree | string | undefined} child */
function idOf(child) {
  return typeof child === "object" ? child.attributes["data-id"] : undefined;
}

/** Nodes that stay are kept, with their focus and their transitions. A node stays by its
 * `data-id`, or else by its place.
 * @param {Element} parent @param {(Child | Child[])[]} children */
export function draw(parent, ...children) {
  const wanted = present(children);
  const ids = new Set(wanted.map(idOf));
  for (const each of [...parent.childNodes]) if (!ids.has(idOf(drawnFrom.get(each)))) each.remove();
  /** @type {ChildNode | null} */
  let node = parent.firstChild;
  for (const child of wanted) {
    /** @type {ChildNode | null} */
    const own = node && idOf(drawnFrom.get(node)) === idOf(child) ? node : null;
    const kept = update(parent, own, child);
    if (!own) parent.insertBefore(kept, node);
    else if (kept !== own) own.replaceWith(kept);
    node = kept.nextSibling;
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Element} parent @param {ChildNode | null} node @param {Tree | string} child
 * @returns {ChildNode} */
function update(parent, node, child) {
  if (typeof child === "string") {
    if (!(node instanceof Text)) return new Text(child);
    if (node.data !== child) node.data = child;
    return node;
  }
  const old = node && drawnFrom.get(node);
  const isKept = old?.tag === child.tag;
  const space = child.tag === "svg" ? SVG : parent.namespaceURI;
  const element = /** @type {HTMLElement} */ (
    isKept ? node : document.createElementNS(space, child.tag)
  );
  const before = isKept ? old.attributes : {};
  for (const name in { ...before, ...child.attributes }) {
    const value = child.attributes[name];
    if (value !== before[name]) setAttribute(element, name, value);
  }
  drawnFrom.set(element, child);
  draw(element, child.children);
  return element;
}

/** @param {HTMLElement} element @param {string} name @param {Attributes[string]} value */
function setAttribute(element, name, value) {
  // The content security policy allows a style as a property, but not as an attribute.
  if (name === "style") element.style.cssText = String(value ?? "");
  else if (value === null || value === undefined) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
