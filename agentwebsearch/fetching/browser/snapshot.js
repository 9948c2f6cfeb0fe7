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

  const isHidden = (element) => {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility !== "visible") return true;
    // Many pages fade their content in as it scrolls into view; that is no hiding.
    const fadesIn = style.transform !== "none" || style.transitionDuration !== "0s" || style.animationName !== "none";
    if (style.opacity === "0" && !fadesIn) return true;
    // A formula's source is kept out of sight beside its drawing, and is the better copy.
    if (/absolute|fixed/.test(style.position) && !element.querySelector("math")) {
      const box = element.getBoundingClientRect();
      if (box.right + scrollX < -500 || box.bottom + scrollY < -500) return true;
      if (box.width <= 1 && box.height <= 1 && style.overflow === "hidden") return true;
    }
    if (element.childElementCount || !element.textContent?.trim()) return false;
    const paintedOtherwise = style.backgroundClip === "text" || style.textShadow !== "none";
    const transparent = /^rgba\(.*, 0\)$/.test(style.color) && !paintedOtherwise;
    return transparent || parseFloat(style.fontSize) < 2;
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

  let html = "<!doctype html>";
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
