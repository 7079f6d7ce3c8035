// Describes elements, and brings the document in line with a description. Nodes that stay are
// changed in place, so focus, typing, selection and scrolling outlive a poll. Nothing here parses
// markup: a string only ever becomes a text node or an attribute's value.

/**
 * Attributes, but for: `key`, which identifies a node among its siblings; `style`, an object;
 * and `on...`, which are handlers. So `value`, `selected` and `checked` are a field's defaults.
 * @typedef {Record<string, any>} Props
 */
/** @typedef {{tag: string, props: Props, children: Child[]}} Described */
/** @typedef {Described | string | false | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, {key: string, props: Props}>} */
const drawn = new WeakMap();

/**
 * @param {string} tag A name and any classes, such as "p.muted".
 * @param {Props} [props]
 * @param {Child[]} children
 * @returns {Described}
 */
export function h(tag, props = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  if (props.class) classes.push(props.class);
  return { tag: name, props: { ...props, class: classes.join(" ") || undefined }, children };
}

/**
 * Text from a caller or an upstream. Right-to-left words in it do not move their neighbours.
 * @param {string} text
 */
export const foreign = (text) => h("bdi", { dir: "ltr" }, text);

/**
 * Spells out the characters that steer the direction of text. Isolation alone would not do, since
 * U+2069 or the end of a paragraph closes an isolate from within.
 * @param {string} text
 */
export const defused = (text) =>
  text.replace(
    /[\p{Bidi_Control}\u2028\u2029]|(?![\t\n])\p{Cc}/gu,
    (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );

/**
 * Keys each child by its place, counting the absent ones, so that a child that comes or goes does
 * not displace the others.
 * @param {Child} child
 * @param {string} place
 * @returns {[string, Described | string][]}
 */
function keyed(child, place) {
  if (!child) return [];
  if (typeof child === "string") return [[place, child]];
  if ("tag" in child) return [[`${child.props.key ?? place} ${child.tag}`, child]];
  return Array.from(child).flatMap((each, index) => keyed(each, `${place}.${index}`));
}

/**
 * @param {HTMLElement | SVGElement} element
 * @param {Props} before
 * @param {Props} props
 */
function setProps(element, before, props) {
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key" || value === before[name]) continue;
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) Reflect.set(element, name, value);
    else if (value === undefined || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : defused(String(value)));
  }
}

/**
 * @param {Element} parent
 * @param {Described | string} child
 */
function create(parent, child) {
  if (typeof child === "string") return document.createTextNode("");
  return child.tag === "svg" || parent instanceof SVGElement
    ? document.createElementNS(SVG, child.tag)
    : document.createElement(child.tag);
}

/**
 * @param {Element} parent
 * @param {Child} children
 */
export function patch(parent, children) {
  const wanted = new Map(keyed(children, ""));
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  // Removing first means that no node that stays has to move, which would cost it the focus.
  for (const node of Array.from(parent.childNodes)) {
    const key = drawn.get(node)?.key;
    if (key !== undefined && wanted.has(key)) kept.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const node = kept.get(key) ?? create(parent, child);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof child === "string") {
      const text = defused(child);
      if (node.nodeValue !== text) node.nodeValue = text;
    } else {
      const element = /** @type {HTMLElement | SVGElement} */ (node);
      patch(element, child.children);
      setProps(element, drawn.get(node)?.props ?? {}, child.props);
    }
    drawn.set(node, { key, props: typeof child === "string" ? {} : child.props });
  }
}
