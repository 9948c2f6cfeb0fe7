// Runs in the page's own world before its scripts, and notes what work they have left for later.
// It changes no result. The other scripts ask it by an event, which is all that two worlds share.
(() => {
  const { addEventListener, dispatchEvent, CustomEvent, JSON: { stringify }, Reflect: { apply, construct } } = window;
  const now = performance.now.bind(performance);
  const sourceOf = Function.call.bind(Function.prototype.toString);
  const wrap = (owner, name, traps) => owner?.[name] && (owner[name] = new Proxy(owner[name], traps));

  const timers = new Map();
  // How often each callback has run since the text last changed. One that keeps running in vain is a poll or a clock.
  const runs = new Map();
  let isReacting = false, lastAnimationFrame = -Infinity, hasBackgroundWork = false, hasStream = false, closedRoots = 0;

  for (const [name, repeats] of [["setTimeout", false], ["setInterval", true]]) {
    wrap(window, name, {
      apply(native, self, [callback, wanted, ...rest]) {
        const delay = Math.max(0, Number(wanted) || 0);
        const work = typeof callback === "function" ? callback : () => (0, eval)(`${callback}`);
        const key = `${delay} ${sourceOf(work).slice(0, 200)}`;
        const timer = { key, delay, repeats, due: now() + delay, followsScroll: isReacting || window.event?.type === "scroll" };
        const id = apply(native, self, [function (...values) {
          if (repeats) Object.assign(timer, { due: now() + delay, followsScroll: false });
          else timers.delete(id);
          runs.set(key, (runs.get(key) ?? 0) + 1);
          return apply(work, this, values);
        }, delay, ...rest]);
        timers.set(id, timer);
        return id;
      },
    });
  }
  const noting = (note) => ({
    apply: (native, self, values) => (note(...values), apply(native, self, values)),
    construct: (native, values, kind) => (note(...values), construct(native, values, kind)),
  });
  for (const name of ["clearTimeout", "clearInterval"]) wrap(window, name, noting((id) => timers.delete(id)));
  for (const name of ["requestAnimationFrame", "requestIdleCallback"]) wrap(window, name, noting(() => (lastAnimationFrame = now())));
  for (const name of ["WebSocket", "EventSource", "Worker", "SharedWorker"]) wrap(window, name, noting(() => (hasStream = true)));
  for (const [owner, names] of [
    [window.IDBFactory?.prototype, ["open"]],
    [window.CacheStorage?.prototype, ["open", "match"]],
    [window.SubtleCrypto?.prototype, ["decrypt", "deriveKey", "deriveBits"]],
    [window.Scheduler?.prototype, ["postTask"]],
    [window.WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  ]) {
    for (const name of names) wrap(owner, name, noting(() => (hasBackgroundWork = true)));
  }
  wrap(Element.prototype, "attachShadow", noting((options) => (closedRoots += options?.mode === "closed")));

  // The marker at the end of a list reports once, on coming into view. In our tall window it may never leave it.
  const inView = new Map();
  const topOf = (element) => element.getBoundingClientRect().top + scrollY;
  wrap(window, "IntersectionObserver", {
    construct(native, [callback, ...rest], kind) {
      if (typeof callback !== "function") return construct(native, [callback, ...rest], kind);
      return construct(native, [function (entries, observer) {
        for (const { target, isIntersecting } of entries) {
          if (isIntersecting) inView.set(target, { observer, top: topOf(target) });
          else inView.delete(target);
        }
        isReacting = true;
        try {
          return apply(callback, this, [entries, observer]);
        } finally {
          isReacting = false;
        }
      }, ...rest], kind);
    },
  });
  const forget = (isMeant) => ({
    apply(native, observer, values) {
      for (const [target, seen] of inView) if (seen.observer === observer && isMeant(target, ...values)) inView.delete(target);
      return apply(native, observer, values);
    },
  });
  wrap(IntersectionObserver.prototype, "unobserve", forget((target, given) => target === given));
  wrap(IntersectionObserver.prototype, "disconnect", forget(() => true));

  const commands = {
    textChanged: () => runs.clear(),
    reportMarkersAgain() {
      for (const [target, { observer, top }] of [...inView]) {
        if (!target.isConnected || target.textContent.length > 100 || topOf(target) < top + 10) continue;
        observer.unobserve(target);
        observer.observe(target);
      }
    },
    report() {
      const state = { timers: [], has_repeating_work: hasBackgroundWork || now() - lastAnimationFrame < 100, follows_scroll: false };
      for (const { key, delay, repeats, due, followsScroll } of timers.values()) {
        state.follows_scroll ||= followsScroll && delay <= 1000;
        const count = runs.get(key) ?? 0;
        if (count >= (repeats ? 2 : 3) && count * Math.max(delay, 16) >= 1500) state.has_repeating_work = true;
        else if (state.timers.length < 100) state.timers[state.timers.length] = [delay / 1000, (due - now()) / 1000];
      }
      const detail = stringify({ ...state, has_stream: hasStream, closed_roots: closedRoots });
      apply(dispatchEvent, window, [new CustomEvent("agentwebsearch-report", { detail })]);
    },
  };
  const obey = (event) => commands[event.detail]?.();
  const listen = () => apply(addEventListener, window, ["agentwebsearch-command", obey]);
  listen();
  // Writing a new document removes all listeners.
  for (const name of ["open", "write", "writeln"]) {
    wrap(Document.prototype, name, { apply: (native, self, values) => [apply(native, self, values), listen()][0] });
  }
})();
