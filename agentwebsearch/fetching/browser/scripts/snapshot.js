// The DOM as a visitor sees it: shadow trees in place, `hidden` on what the styles do not show, and no code.

const VOID = /^(area|base|br|col|embed|frame|hr|img|input|link|meta|source|track|wbr)$/;
const LEFT_OUT = /^(noscript|template|style)$/;
const LEFT_OUT_OF_FRAMES = /^(head|title|meta|link|base|noframes)$/;
const NEVER_DRAWN = /^(head|title|meta|link|base|script|annotation|option|optgroup|source|track|area|col|colgroup)$/;
const isFrame = window !== top;
const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

// By element, the id that the DevTools protocol has for its frame.
const frameIds = new WeakMap();

const openingTag = (element, name, hidden, replaced = {}) => {
  const attributes = new Map([...attributesOf(element)].map(({ name, value }) => [name, value]));
  for (const link of isFrame ? ["href", "src"] : []) {
    // A frame's text ends up in a document with another address.
    if (attributes.has(link) && typeof element[link] === "string") attributes.set(link, element[link]);
  }
  let tag = `<${name}`;
  for (const [attribute, value] of new Map([...attributes, ...Object.entries(replaced)])) {
    if (value !== null && attribute !== "hidden" && /^[\w:.-]+$/.test(attribute)) tag += ` ${attribute}="${escaped(value)}"`;
  }
  return tag + (hidden ? " hidden>" : ">");
};

// The name under which a parser will leave an element's content inside it.
const writtenName = (element, name, isUnseen, inlinesFrames) => {
  if (name === "frameset" && inlinesFrames) return isFrame || parentOf(element) !== document.documentElement ? "div" : "body";
  if (name === "frame" && inlinesFrames) return "iframe";
  if (isFrame && /^(html|body|main)$/.test(name)) return "div";
  // A block would end the paragraph, and come to stand outside what hides it.
  return name === "p" && isUnseen && element.childElementCount ? "div" : name;
};

// Comments, which are otherwise left out, enclose each frame so that its own text can replace it.
const serialized = (root, maxChars, inlinesFrames = true) => {
  let html = "";
  const pending = [[root, "shown"]];
  while (pending.length && html.length <= maxChars) {
    const [node, around] = pending.pop();
    if (typeof node === "string") html += node;
    else if (node instanceof Text) html += escaped(node.data);
    else if (node instanceof Element && !LEFT_OUT.test(nameOf(node)) && !(isFrame && LEFT_OUT_OF_FRAMES.test(nameOf(node)) && inlinesFrames)) {
      const isDrawn = around !== "undrawn" && !NEVER_DRAWN.test(nameOf(node));
      const hidden = isDrawn && (around === "hidden" ? staysHidden(node) : isHidden(node));
      const state = !isDrawn ? "undrawn" : hidden ? "hidden" : around;
      const name = inlinesFrames || !isFrame ? writtenName(node, nameOf(node), state === "hidden", inlinesFrames) : nameOf(node);
      const tag = openingTag(node, name, hidden);
      if (name === "iframe") {
        html += frameIds.has(node) && !hidden ? `<!--frame ${frameIds.get(node)}-->${tag}</iframe><!--/frame-->` : `${tag}</iframe>`;
      } else if (name === "script") {
        // Data scripts hold metadata and formulas; of code, the beginning is enough to know a vendor by.
        const source = /json|math/.test(node.type) ? node.textContent : node.textContent.slice(0, 4000);
        html += `${tag}${source.replace(/<(?=\/script|!--)/gi, "\\u003c")}</script>`;
      } else {
        html += name === "pre" ? `${tag}\n` : tag; // The parser drops one line break there.
        if (VOID.test(name)) continue;
        pending.push([`</${name}>`]);
        const children = childrenWithDroppedRows(node);
        for (let at = children.length - 1; at >= 0; at--) pending.push([children[at], state]);
      }
    }
  }
  return html.slice(0, maxChars + 1).toWellFormed();
};

// With `inlinesFrames` it is a part of the whole page, else a document to be judged by itself.
const markup = (maxChars, inlinesFrames) => {
  if (!document.documentElement) return null;
  if (inlinesFrames) rememberRows({ onlyKnownLists: true });
  // The link tells the reader of this markup that it does not hold all the page's styles.
  const start = isFrame && inlinesFrames ? "" : "<!doctype html><link rel=stylesheet>";
  return start + serialized(document.documentElement, maxChars, inlinesFrames);
};

// What it takes to decide whether a frame is wanted: its tag, with its real size, inside the tags around it.
const describeFrame = (element, id, url) => {
  frameIds.set(element, id);
  const { clientWidth: width, clientHeight: height } = element;
  // Many frames have no height until their content reports one.
  const size = width ? { style: null, width: `${width}`, height: height ? `${height}` : null } : {};
  const around = [...outwards(element)].slice(1).filter((at) => !/^(html|body|frameset)$/.test(nameOf(at)));
  const tags = around.slice(0, 3).reverse().map((at) => openingTag(at, /^(main|article)$/.test(nameOf(at)) ? nameOf(at) : "div"));
  const floating = [element, ...around].find((at) => getComputedStyle(at).position === "fixed");
  return {
    markup: `${tags.join("")}${openingTag(element, "iframe", false, { ...size, src: url, srcdoc: null })}</iframe>`.toWellFormed(),
    is_displayed: getComputedStyle(element).display !== "none",
    // Chat windows and consent dialogs float above a page that has text of its own.
    is_overlay: !!floating && (floating.offsetWidth < innerWidth / 2 || (document.body?.innerText.length ?? 0) - floating.innerText.length > 400),
    has_address: /^https?:/.test(element.src) && !element.srcdoc,
    canvas: backgroundOf(element),
  };
};
