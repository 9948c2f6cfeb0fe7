// The tree as it is drawn: shadow trees in place of their hosts' children, and those children in their slots.

// Through the prototypes, because a form's fields shadow its properties by name.
const reader = (type, name) => Function.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const childrenOf = reader(Node, "childNodes");
const parentOf = reader(Node, "parentNode");
const nameOf = reader(Element, "localName");
const attributesOf = reader(Element, "attributes");
const openShadowOf = reader(Element, "shadowRoot");

// No script can reach these from their hosts; the DevTools protocol hands them in.
const closedRoots = new WeakMap();
const addClosedRoots = (...found) => found.forEach((root) => closedRoots.set(root.host, root));
const shadowOf = (element) => openShadowOf(element) ?? closedRoots.get(element);

const drawnChildren = (element) => {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : childrenOf(shadowOf(element) ?? element);
};

const drawnParent = (element) => {
  const parent = parentOf(element);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = closedRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return element.assignedSlot ?? [...slots].find((slot) => slot.name === element.slot) ?? parent;
};

function* outwards(element) {
  for (let at = element; at; at = drawnParent(at)) yield at;
}

// All that is drawn inside an element, in order, but for code and styles.
function* drawnNodes(element) {
  const pending = [element];
  while (pending.length) {
    const node = pending.pop();
    if (node !== element) yield node;
    if (!(node instanceof Element) || /^(script|style)$/.test(nameOf(node))) continue;
    const children = drawnChildren(node);
    for (let at = children.length - 1; at >= 0; at--) pending.push(children[at]);
  }
}

const drawnText = (element) => {
  let text = "";
  for (const node of drawnNodes(element)) if (node instanceof Text) text += node.data;
  return text.trim();
};

// The document and each shadow tree in it, at any depth.
const allRoots = () => {
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) if (shadowOf(element)) roots.push(shadowOf(element));
  }
  return roots;
};

// How far an element has moved up and left because the page, or a box around it, was scrolled.
const scrolledBy = (element) => {
  const by = { x: 0, y: 0 };
  for (const at of outwards(element)) {
    if (at !== element && at !== document.scrollingElement) [by.x, by.y] = [by.x + at.scrollLeft, by.y + at.scrollTop];
    if (getComputedStyle(at).position === "fixed") return by;
  }
  return { x: by.x + scrollX, y: by.y + scrollY };
};
