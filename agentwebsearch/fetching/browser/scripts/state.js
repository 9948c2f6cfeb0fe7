// What a document shows and is still doing. The last of the scripts that share one scope, in a world of their own
// where the page's scripts can neither see nor change them. It returns what Python may call.

const SPINNERS =
  "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:indeterminate, [class*=spinner i], " +
  "[class*=skeleton i], [class*=shimmer i], [class~=loader], [class~=loading], [class*=animate-spin], [id=loading]";

const command = (detail) => dispatchEvent(new CustomEvent("agentwebsearch-command", { detail }));

const activity = () => {
  let report = null;
  const listener = (event) => (report = event.detail);
  addEventListener("agentwebsearch-report", listener);
  command("report");
  removeEventListener("agentwebsearch-report", listener);
  return report;
};

const changesByItself = () => /"timers":\[\[|"has_(repeating_work|stream)":true/.test(activity());

const shownText = (roots) => {
  const parts = [document.body?.innerText ?? ""];
  for (const root of roots.slice(1)) {
    for (const child of root.childNodes) {
      if (child instanceof Text) parts.push(child.data.trim());
      else if (child instanceof HTMLElement && child.checkVisibility()) parts.push(child.innerText);
    }
  }
  return parts.filter(Boolean).join("\n").trim();
};

const isInView = (element) => {
  const box = element.getBoundingClientRect();
  const isThere = box.width > 0 && box.bottom > 0 && box.top < innerHeight;
  return isThere && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
};

// On a page with text, "Loading data" may be the name of a section, and then it never goes away.
const saysLoading = (roots, text) => {
  const lines = LOADING.test(text) ? text.split("\n").filter((line) => LOADING.test(line)) : [];
  if (!lines.length || text.length < LEAST_OTHER_CHARS) return lines.length > 0;
  const labels = roots.flatMap((root) => [...root.querySelectorAll("h1, h2, h3, h4, h5, h6, a, th, dt, summary")]);
  const names = new Set(labels.map((label) => label.textContent.trim()));
  const code = roots.flatMap((root) => [...root.querySelectorAll("pre")]).map((block) => block.textContent).join("\n");
  return lines.some((line) => !code.includes(line) && (/…|\.\.\./.test(line) || !names.has(line.trim())));
};

const showsSpinner = (roots, text) =>
  saysLoading(roots, text) ||
  roots.some((root) => [...root.querySelectorAll(SPINNERS)].some((found) => isInView(found) && !found.closest("nav, aside, footer, button")));

// Until the page has drawn once more, and run what was waiting for that. A frame out of view never draws.
const nextDrawing = () =>
  new Promise((resolve) => {
    if (activity() === null) resolve(); // Scripts are off, as in a sandbox, so no callback would run.
    setTimeout(resolve, isFrame ? 50 : 250);
    requestAnimationFrame(() => setTimeout(() => setTimeout(resolve)));
  });

const checksum = (text) => {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return sum;
};

let wasLoading = false;

// With the markup, if it shows at most `maxText` characters.
const measure = (maxText, maxChars) => {
  const roots = allRoots(), text = shownText(roots), length = steadyLength(text, wasLoading);
  wasLoading = showsSpinner(roots, text);
  return {
    url: location.href,
    text: length,
    checksum: checksum(text),
    parsed: document.readyState !== "loading",
    html: text.length <= maxText ? markup(maxChars, false) : null,
    shows_spinner: wasLoading,
    is_animating: document.getAnimations().some((one) => one.playState === "running" && one.effect?.getComputedTiming().endTime < 5000),
    has_frames: roots.some((root) => root.querySelector("iframe, frame")),
    dropped_rows: droppedRows,
    has_lost_rows: hasLostRows,
    activity: activity(),
  };
};

const watch = async (maxText, maxChars, textChanged, scrolls) => {
  if (textChanged) command("textChanged");
  const roots = scrolls ? allRoots() : null;
  const scrolling = scrolls ? scrollOnce(roots, shownText(roots)) : null;
  await nextDrawing();
  return { ...measure(maxText, maxChars), scrolling };
};

return { addClosedRoots, describeFrame, markup, measure, watch };
