// A virtual list holds only the rows near the window. This keeps the ones that it drops while we scroll.

const LOADING = /^[^\p{L}\n]{0,3}(loading|fetching|please wait|wird geladen|lädt|chargement|cargando|carregando|caricamento|laden|ładowanie|загрузка|加载中|正在加载|載入中|読み込み中|로딩 ?중)([^\n]{0,30}(…|\.\.\.)| more| data| content)?[^\p{L}\n]{0,3}$/imu;
const NEAR_SCREENS = 4;
const MAX_ROW_CHARS = 200_000;

// By element: all its rows so far, in order. One that was dropped has no `node`, and is written from its `html`.
const lists = new Map();
let droppedRows = 0, hasLostRows = false;

const rowsOf = (list) => {
  const offset = scrolledBy(list).y + (list === document.scrollingElement ? 0 : list.scrollTop);
  const rows = [];
  let isPlacedByStyle = true;
  for (const node of drawnChildren(list)) {
    if (!(node instanceof Element) || !node.checkVisibility({ visibilityProperty: true })) continue;
    const style = getComputedStyle(node), box = node.getBoundingClientRect(), text = drawnText(node);
    if (!text || /fixed|sticky/.test(style.position)) continue;
    isPlacedByStyle &&= style.position === "absolute";
    rows.push({ node, text, name: nameOf(node), top: Math.round(box.top + offset), height: box.height });
  }
  // A list that uses its elements again has them in any order.
  return isPlacedByStyle ? rows.sort((one, other) => one.top - other.top) : rows;
};

// For each of the `rows` that was there before, its entry in `known`.
const matches = (known, rows) => {
  const found = new Map(), taken = new Set();
  const byText = Map.groupBy(known, (old) => old.text), byNode = Map.groupBy(known, (old) => old.node);
  const counts = Map.groupBy(rows, (row) => row.text);
  const isUnique = (row) => byText.get(row.text).length === 1 && counts.get(row.text).length === 1;
  const hasMovedAsOne = known.filter((old) => old.node?.isConnected && !counts.has(old.text)).length > 2;
  for (const candidates of [
    (row) => byText.get(row.text)?.filter((old) => old.top === row.top || isUnique(row)),
    // The same element with other words is the same row, unless the list has just given many of them new content.
    (row) => byNode.get(row.node)?.filter((old) => old.text === row.text ? !hasMovedAsOne : row.text.startsWith(`${old.text} `) || (old.top === row.top && !hasMovedAsOne) || old.height > innerHeight),
  ]) {
    for (const row of rows) {
      const old = found.has(row) ? null : candidates(row)?.find((old) => !taken.has(old));
      if (old) found.set(row, old), taken.add(old);
    }
  }
  return found;
};

const merged = (known, rows) => {
  const before = matches(known, rows), staying = new Set(before.values());
  const gone = known.filter((old) => old.node && !staying.has(old));
  const added = rows.filter((row) => !before.has(row));
  const alike = Map.groupBy(known, (old) => old.name);
  // A carousel or a table of live prices puts new rows exactly where the old ones were.
  const tops = new Set(added.map((row) => row.top)), isInPlace = gone.every((old) => tops.has(old.top));
  const areReplaced = gone.length && isInPlace && (gone.every((old) => old.top === gone[0].top) || changesByItself());
  const isKept = (old) => alike.get(old.name).length > 1 && !(old.text.length < 60 && LOADING.test(old.text)) && !areReplaced;
  const dropped = new Set(gone.filter(isKept));
  droppedRows += dropped.size;
  hasLostRows ||= [...dropped].some((old) => !old.html && old.top < scrollY + innerHeight);

  // A new row goes before the next one that was there already, and so after those that were dropped.
  const ahead = new Map();
  let waiting = [];
  for (const row of rows) {
    const old = before.get(row);
    row.html = old?.text === row.text ? old.html : undefined;
    waiting.push(row);
    if (old) ahead.set(old, waiting), (waiting = []);
  }
  const earlier = (old) => (!old.node || dropped.has(old) ? [{ ...old, node: null }] : []);
  return [...known.flatMap((old) => ahead.get(old) ?? earlier(old)), ...waiting];
};

// A list draws little that is further from the window than this, so a long page need not be copied whole.
const isNear = (element) => {
  const { top, bottom, height } = element.getBoundingClientRect();
  return !height || (top < NEAR_SCREENS * innerHeight && bottom + element.scrollHeight > -NEAR_SCREENS * innerHeight);
};

// Any tall element with several children may turn out to be a list.
const possibleLists = () => {
  const found = [], pending = document.body ? [document.body] : [];
  for (const element of pending) {
    const children = [...drawnChildren(element)].filter((node) => node instanceof HTMLElement);
    if (children.length > 1) found.push(element);
    for (const child of children) {
      // One without a height of its own may still hold something tall.
      const isTall = child.scrollHeight >= 200 || !child.clientHeight;
      if (isTall && isNear(child)) pending.push(child);
    }
  }
  return found;
};

const rememberRows = ({ onlyKnownLists = false } = {}) => {
  for (const list of new Set([...lists.keys(), ...(onlyKnownLists ? [] : possibleLists())])) {
    if (!list.isConnected) {
      lists.delete(list);
      continue;
    }
    const rows = merged(lists.get(list) ?? [], rowsOf(list));
    lists.set(list, rows);
    for (const row of onlyKnownLists ? [] : rows) {
      if (row.node && !row.html && row.height < 3 * innerHeight && isNear(row.node)) row.html = serialized(row.node, MAX_ROW_CHARS);
    }
  }
};

const childrenWithDroppedRows = (element) => {
  const rows = lists.get(element), children = drawnChildren(element);
  if (!rows?.some((row) => !row.node)) return children;
  const placed = new Set(rows.map((row) => row.node));
  const others = [...children].filter((node) => !placed.has(node));
  return [...others, ...rows.map((row) => row.node ?? row.html ?? "")];
};
