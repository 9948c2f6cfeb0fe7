// What the computed styles keep from a visitor's eyes.

const channels = (colour) => (/^rgba?\(/.test(colour) ? [...colour.match(/[\d.]+/g).map(Number), 1] : null);
const isPlainBox = (style) =>
  style.backgroundImage === "none" && style.filter === "none" && style.mixBlendMode === "normal";

// The colour behind an element's text, or null where a picture or another box could lie there.
// `canvas`, which Python supplies, is the colour behind the whole document.
const backgroundOf = (element) => {
  for (const at of outwards(element)) {
    const style = getComputedStyle(at);
    const colour = channels(style.backgroundColor);
    if (!colour || !isPlainBox(style)) return null;
    if (colour[3] > 0) return colour[3] === 1 ? colour : null;
    const mayOverlap = style.position !== "static" || style.transform !== "none" || /grid/.test(style.display);
    if (mayOverlap || /-/.test(style.margin)) return null;
    if (at === document.documentElement) return /dark/.test(style.colorScheme) || hasBackdrop() ? null : canvas;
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
    const parent = drawnParent(element) ?? element;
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
    if (box.right < -500 || box.bottom < -500) {
      const by = scrolledBy(element);
      if (box.right + by.x < -500 || box.bottom + by.y < -500) return true;
    }
    if (box.width <= 1 && box.height <= 1 && style.overflow === "hidden") return true;
    if (/^rect\(([01]px[, ]*){4}\)/.test(style.clip)) return true;
  }
  if (/^(inset\((50|100)%\)|circle\(0px)/.test(style.clipPath) && !isAnimated && !element.querySelector("math")) return true;
  if (/hidden|clip/.test(style.overflowY) && style.height === "0px" && style.paddingTop === "0px" && style.paddingBottom === "0px") {
    if (!isAnimated && element !== document.body && element !== document.documentElement) return true;
  }
  if (element instanceof HTMLIFrameElement) return element.clientWidth < 10 || element.clientHeight < 10;
  const isIndentedAway = parseFloat(style.textIndent) <= -999;
  if (element.childElementCount > 20 || !(isIndentedAway || isIllegible(element, style))) return false;
  // Children can set a size or a colour of their own.
  let children = 0, hasText = false;
  for (const node of drawnNodes(element)) {
    hasText ||= node instanceof Text && !!node.data.trim();
    if (!(node instanceof Element) || nameOf(node) === "style") continue;
    if (++children > 20 || /^(img|iframe)$/.test(nameOf(node)) || !isIllegible(node, getComputedStyle(node))) return false;
  }
  return hasText;
};

// Inside a closed tab or section, which is read as if it were open. Nothing there has a box to measure.
const staysHidden = (element) => {
  const style = getComputedStyle(element);
  // A rule such as `.answer p` closes a section's paragraphs along with the section.
  if (style.display === "none") return nameOf(element) !== "p" || attributesOf(element).length > 0;
  return !element.childElementCount && parseFloat(style.fontSize) < 2.5;
};
