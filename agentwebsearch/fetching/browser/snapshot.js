// Runs in a world of its own, where the page's scripts can neither see nor change it.
// Returns how much text shows and, if that is at most `maxText`, the DOM as a visitor sees it:
// shadow trees in place, `hidden` on what the styles do not show, and no code.
(maxText, maxChars) => {
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const LEFT_OUT = /^(noscript|template|style)$/;
  const NEVER_DRAWN = /^(head|title|meta|link|base|script|annotation|option|optgroup|source|track|area|col|colgroup)$/;
  const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
  // Through the prototypes, because a form's fields shadow its properties by name.
  const reader = (type, name) => Function.call.bind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
  const childrenOf = reader(Node, "childNodes");
  const nameOf = reader(Element, "localName");
  const attributesOf = reader(Element, "attributes");
  const shadowOf = reader(Element, "shadowRoot");

  const drawnChildren = (element) => {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : childrenOf(shadowOf(element) ?? element);
  };

  const channels = (colour) => (/^rgba?\(/.test(colour) ? [...colour.match(/[\d.]+/g).map(Number), 1] : null);
  const isPlainBox = (style) =>
    style.backgroundImage === "none" && style.filter === "none" && style.mixBlendMode === "normal";

  // The colour behind an element's text, or null where a picture or another box could lie there.
  const backgroundOf = (element) => {
    for (let at = element; at; at = at.parentElement) {
      const style = getComputedStyle(at);
      const colour = channels(style.backgroundColor);
      if (!colour || !isPlainBox(style) || at.assignedSlot) return null;
      if (colour[3] > 0) return colour[3] === 1 ? colour : null;
      const mayOverlap = style.position !== "static" || style.transform !== "none" || /grid/.test(style.display);
      if (mayOverlap || /-/.test(style.margin)) return null;
      if (at === document.documentElement) return /dark/.test(style.colorScheme) || hasBackdrop() ? null : [255, 255, 255];
    }
    return null;
  };
  // A picture, a video or a layer that is fixed behind the whole page.
  let backdrop;
  const hasBackdrop = () =>
    (backdrop ??= [...(document.body?.querySelectorAll(":scope > *, :scope > * > *") ?? [])]
      .slice(0, 200)
      .some((layer) => getComputedStyle(layer).zIndex < 0));

  const isIllegible = (element, style) => {
    if (parseFloat(style.fontSize) < 2.5) return true;
    const colour = channels(style.webkitTextFillColor);
    const paintedOtherwise = style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px";
    if (!colour || paintedOtherwise || element instanceof SVGElement) return false;
    if (colour[3] < 0.05) {
      const parent = element.parentElement ?? element;
      return ![style, getComputedStyle(parent)].some((around) => around.backgroundClip === "text");
    }
    const behind = backgroundOf(element);
    return !!behind && [0, 1, 2].every((at) => Math.abs(colour[at] - behind[at]) * colour[3] <= 8);
  };

  const isHidden = (element) => {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility !== "visible") return true;
    if (style.contentVisibility === "hidden") return true;
    // Many pages fade their content in as it scrolls into view; that is no hiding.
    const isAnimated = style.transitionDuration !== "0s" || style.animationName !== "none";
    const isFaint = style.opacity < 0.05 || /opacity\(0\)/.test(style.filter);
    if (isFaint && !isAnimated && style.transform === "none") return true;
    const isScaledAway = /^matrix\((0, 0, 0,|[^,]+, 0, 0, 0,)/.test(style.transform) || /^0( |$)/.test(style.scale);
    if (isScaledAway && !isAnimated) return true;
    // A formula's source is kept out of sight beside its drawing, and is the better copy.
    if (/absolute|fixed/.test(style.position) && !element.querySelector("math")) {
      const box = element.getBoundingClientRect();
      if (box.right + scrollX < -500 || box.bottom + scrollY < -500) return true;
      if (box.width <= 1 && box.height <= 1 && style.overflow === "hidden") return true;
      if (/^rect\(([01]px[, ]*){4}\)/.test(style.clip)) return true;
    }
    if (/^(inset\((50|100)%\)|circle\(0px)/.test(style.clipPath) && !isAnimated && !element.querySelector("math")) return true;
    if (/hidden|clip/.test(style.overflowY) && style.height === "0px" && style.paddingTop === "0px" && style.paddingBottom === "0px") {
      if (!isAnimated && element !== document.body && element !== document.documentElement) return true;
    }
    if (element.childElementCount > 20 || !element.textContent?.trim()) return false;
    if (parseFloat(style.textIndent) <= -999 && !element.childElementCount) return true;
    if (!isIllegible(element, style)) return false;
    // Children can set a size or a colour of their own.
    const inner = element.getElementsByTagName("*");
    return inner.length <= 20 && [...inner].every((child) => child.localName !== "img" && isIllegible(child, getComputedStyle(child)));
  };

  const openingTag = (element, name, hidden) => {
    let tag = `<${name}`;
    for (const { name: attribute, value } of attributesOf(element)) {
      if (attribute !== "hidden" && /^[\w:.-]+$/.test(attribute)) tag += ` ${attribute}="${escaped(value)}"`;
    }
    return tag + (hidden ? " hidden>" : ">");
  };

  const shadowText = () => {
    let length = 0;
    for (const element of document.querySelectorAll(":defined")) {
      for (const child of shadowOf(element)?.children ?? []) {
        if (child.checkVisibility()) length += child.innerText?.length ?? 0;
      }
    }
    return length;
  };

  const text = (document.body?.innerText.trim().length ?? 0) + shadowText();
  const state = { url: location.href, text, parsed: document.readyState !== "loading", html: null };
  if (text > maxText || !document.documentElement) return state;

  // The link tells the reader of this markup that it does not hold all the page's styles.
  let html = "<!doctype html><link rel=stylesheet>";
  const pending = [[document.documentElement, false]];
  while (pending.length && html.length <= maxChars) {
    const [node, insideHidden] = pending.pop();
    if (typeof node === "string") html += node;
    else if (node instanceof Text) html += escaped(node.data);
    else if (node instanceof Element && !LEFT_OUT.test(nameOf(node))) {
      const name = nameOf(node);
      const undrawn = insideHidden || NEVER_DRAWN.test(name);
      const hidden = !undrawn && isHidden(node);
      html += openingTag(node, name, hidden);
      if (name === "script") {
        // Data scripts hold metadata and formulas; of code, the beginning is enough to know a vendor by.
        const source = /json|math/.test(node.type) ? node.text : node.text.slice(0, 4000);
        html += `${source.replace(/<(?=\/script|!--)/gi, "\\u003c")}</script>`;
      } else if (!VOID.test(name)) {
        if (name === "pre") html += "\n"; // The parser drops one here.
        pending.push([`</${name}>`]);
        const children = drawnChildren(node);
        for (let at = children.length - 1; at >= 0; at--) pending.push([children[at], undrawn || hidden]);
      }
    }
  }
  return { ...state, html: html.slice(0, maxChars + 1).toWellFormed() };
};
