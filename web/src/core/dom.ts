// Views describe elements, and `render` changes only what differs from the last time, so that a refresh keeps the
// focus, the scroll and whatever is being typed. A string only ever becomes a text node or an attribute's value.

export type Child = Shape | string | null | undefined | false | 0 | readonly Child[];

type Handlers = { [Name in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Name]) => void };

export interface Properties {
  /** Tells siblings apart when their number or order changes. */
  key?: string;
  on?: Handlers;
  style?: Record<string, string>;
  [attribute: string]: string | number | boolean | null | undefined | Handlers | Record<string, string>;
}

export interface Shape {
  tag: string;
  properties: Properties;
  children: Shape[];
  text?: string;
  node?: Element | Text;
}

const SVG_TAGS = new Set(["svg", "g", "path", "line", "rect", "circle", "text", "pattern"]);
const NO_PROPERTIES: Properties = {};

function shapesOf(children: readonly Child[], shapes: Shape[] = []): Shape[] {
  for (const child of children) {
    if (Array.isArray(child)) shapesOf(child, shapes);
    else if (child && typeof child === "object") shapes.push(child as Shape);
    // An absent child keeps its place, so that its siblings are still matched with themselves.
    else shapes.push({ tag: "", properties: NO_PROPERTIES, children: [], text: child || "" });
  }
  return shapes;
}

/** `h("a.name", { href }, "text")` */
export function h(selector: string, properties: Properties = NO_PROPERTIES, ...children: Child[]): Shape {
  const [tag = "div", ...classes] = selector.split(".");
  if (typeof properties.class === "string") classes.push(properties.class);
  const all = classes.length > 0 ? { ...properties, class: classes.join(" ") } : properties;
  return { tag, properties: all, children: shapesOf(children) };
}

function setProperty(element: Element, name: string, value: Properties[string], before: Properties[string]): void {
  if (name === "on") {
    for (const [event, act] of Object.entries(before ?? {})) element.removeEventListener(event, act as EventListener);
    for (const [event, act] of Object.entries(value ?? {})) element.addEventListener(event, act as EventListener);
  } else if (name === "style") {
    // The page's policy forbids the attribute, and allows this.
    const { style } = element as HTMLElement;
    for (const property of Object.keys(before ?? {})) style.removeProperty(property);
    for (const [property, text] of Object.entries(value ?? {})) style.setProperty(property, String(text));
  } else if (name === "value" && element.tagName !== "OPTION") {
    const input = element as HTMLInputElement;
    if (input.value !== value) input.value = String(value ?? "");
  } else if (value === null || value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else if (name !== "key") {
    element.setAttribute(name, String(value));
  }
}

function create({ tag }: Shape): Element | Text {
  if (!tag) return document.createTextNode("");
  return SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

function update(shape: Shape, old: Shape | undefined): Element | Text {
  const node = old?.node ?? create(shape);
  shape.node = node;
  if (node instanceof Text) {
    if (shape.text !== old?.text) node.data = shape.text ?? "";
    return node;
  }
  // Children first: a select takes its value only from among its options.
  updateChildren(node, shape.children, old?.children ?? []);
  const before = old?.properties ?? NO_PROPERTIES;
  for (const name of Object.keys({ ...before, ...shape.properties })) {
    if (shape.properties[name] !== before[name]) setProperty(node, name, shape.properties[name], before[name]);
  }
  return node;
}

function updateChildren(parent: Element, shapes: Shape[], olds: Shape[]): void {
  if (shapes.length + olds.length === 0) return;
  const identities = (list: Shape[]) => {
    let place = 0;
    return list.map(({ tag, properties: { key } }) => (key === undefined ? `${tag} ${place++}` : `${tag}=${key}`));
  };
  const unclaimed = new Map(identities(olds).map((identity, place) => [identity, olds[place]]));
  const matches = identities(shapes).map((identity) => {
    const match = unclaimed.get(identity);
    unclaimed.delete(identity);
    return match;
  });
  // Removing first means that what stays need not be moved, which would take the focus from it.
  const kept = new Set(matches);
  for (const old of olds) if (!kept.has(old)) old.node?.remove();
  let next = parent.firstChild;
  shapes.forEach((shape, place) => {
    const node = update(shape, matches[place]);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  });
}

const rendered = new WeakMap<Element, Shape[]>();

export function render(parent: Element, ...children: Child[]): void {
  const shapes = shapesOf(children);
  updateChildren(parent, shapes, rendered.get(parent) ?? []);
  rendered.set(parent, shapes);
}
