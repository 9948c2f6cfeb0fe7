// Scrolls as a reader would, a screen at a time: the page, and the boxes in it that have scroll bars of their own.

const MAX_SCREENS = 80;
// How often one list may grow after we reached its end.
const MAX_LOADS = 10;
// After this many screens in which nothing changed, only the end is of interest.
const IDLE_SCREENS = { page: 12, box: 4 };

const progress = new WeakMap();
let boxes = [], screens = 0, rememberedAt = 0, textAtLastStep = null, textAtLastEnd = null, endsReached = 0, droppedAtJump = null;

const isBoxWithContent = (element) =>
  element.clientHeight >= 100 && element.scrollHeight > element.clientHeight + 20 && element.clientWidth >= 200 &&
  element !== document.scrollingElement && /auto|scroll/.test(getComputedStyle(element).overflowY) &&
  !element.closest("nav, aside, [role=navigation], [role=menu], [role=listbox], textarea, select");

const roomBelow = (box) => box.scrollHeight - box.clientHeight - box.scrollTop;

// Whether it moved. Some boxes cannot, whatever their size says.
const advance = (box, hasChanged) => {
  const state = progress.get(box) ?? { idle: 0, ends: 0 };
  progress.set(box, state);
  if (roomBelow(box) < 2 || state.ends >= MAX_LOADS) return false;
  state.idle = hasChanged ? 0 : state.idle + 1;
  const jumps = state.idle > IDLE_SCREENS[box === document.scrollingElement ? "page" : "box"];
  const from = box.scrollTop, screen = Math.min(box.clientHeight, innerHeight) * 0.9;
  if (jumps && roomBelow(box) > screen) droppedAtJump = droppedRows;
  box.scrollTo({ top: jumps ? box.scrollHeight : from + screen, behavior: "instant" });
  if (box.scrollTop <= from) return false;
  state.ends += roomBelow(box) < 2;
  return true;
};

// "moved"; "end" when there is no more to see; or "stopped" when there is, but we have gone far enough.
const scrollOnce = (roots, text) => {
  const page = document.scrollingElement, hasChanged = text !== textAtLastStep;
  if (!page) return "end";
  textAtLastStep = text;
  if (hasChanged) {
    boxes = roots.flatMap((root) => [...root.querySelectorAll("*")].filter(isBoxWithContent));
  }
  const mayScroll = screens || endsReached || boxes.length || roomBelow(page) >= 2;
  if (mayScroll && (hasChanged || scrollY - rememberedAt > (NEAR_SCREENS - 2) * innerHeight)) {
    rememberRows();
    rememberedAt = scrollY;
  }
  // Rows that lay between where we were and where we jumped to were never drawn.
  hasLostRows ||= droppedAtJump !== null && droppedRows > droppedAtJump;
  if (screens >= MAX_SCREENS) return "stopped";

  const inView = boxes.filter((box) => box.getBoundingClientRect().bottom <= innerHeight || roomBelow(page) < 2);
  if (inView.filter((box) => advance(box, hasChanged)).length || advance(page, hasChanged)) {
    screens++;
    return "moved";
  }
  if ([page, ...boxes].some((box) => progress.get(box)?.ends >= MAX_LOADS && roomBelow(box) >= 2)) return "stopped";
  if (text !== textAtLastEnd) {
    // A list that is too short to scroll in our tall window would be long enough in a visitor's.
    if (++endsReached > MAX_LOADS) return "stopped";
    textAtLastEnd = text;
    command("reportMarkersAgain");
    if (!screens) document.dispatchEvent(new Event("scroll", { bubbles: true }));
  }
  return "end";
};
