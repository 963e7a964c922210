// This runs in every frame, in a world of its own that the page's scripts cannot see. It counts
// changes and reports input. The backend defines report(text).
(report) => {
  const life = new AbortController();
  const on = (types, handle, on = window) => {
    for (const type of types.split(" ")) on.addEventListener(type, handle, { capture: true, passive: true, signal: life.signal });
  };

  let changes = 0, announced = false, recording = false;
  const changed = () => {
    changes++;
    if (!announced) report("{}");
    announced = true;
  };
  const appeared = new WeakMap();
  const observer = new MutationObserver((mutations) => {
    const now = Date.now();
    for (const m of mutations) {
      for (const node of m.addedNodes) appeared.set(node, now);
      if (m.attributeName === "hidden" || m.attributeName === "open") appeared.set(m.target, now);
    }
    changed();
  });

  // A select's usual list is a window of the operating system's, which no page event or picture shows.
  const inPageLists = new CSSStyleSheet();
  inPageLists.replaceSync("select:not([multiple], [size]), ::picker(select) { appearance: base-select !important }");

  const roots = new Set();
  const watch = (root) => {
    if (!roots.has(root)) {
      roots.add(root);
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      on("input change focusin focusout scroll toggle load pointerover transitionend animationend readystatechange", changed, root);
    }
    if (!root.adoptedStyleSheets.includes(inPageLists)) root.adoptedStyleSheets.push(inPageLists);
  };
  watch(document);
  on("resize", changed);
  on("beforetoggle", (e) => appeared.set(e.target, Date.now()));

  const focused = () => {
    let e = document.activeElement;
    while (e?.shadowRoot?.activeElement) e = e.shadowRoot.activeElement;
    return e;
  };
  // No reading from outside keeps up with a quick typist, so each key and click tells what its field held.
  const field = () => {
    const e = focused();
    if (!e?.matches("input, textarea")) return;
    const box = e.getBoundingClientRect();
    return { value: e.type === "password" ? "" : e.value, x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
  };

  let touched, telling;
  const send = (kind, e, more) => {
    if (!e.isTrusted) return;
    if (!recording) {
      // Only the time matters then, and a report for each key would slow typing down.
      touched = Date.now();
      telling ??= setTimeout(() => {
        telling = null;
        report(JSON.stringify({ kind: "move", time: touched }));
      }, 30);
      return;
    }
    const mods = e.ctrlKey | (e.altKey << 1) | (e.shiftKey << 2) | (e.metaKey << 3);
    report(JSON.stringify({ kind, time: Date.now(), x: Math.floor(e.clientX ?? 0), y: Math.floor(e.clientY ?? 0), mods, field: field(), ...more }));
  };
  let movedAt = -Infinity, pressed = null;
  on("pointermove", (e) => {
    if (e.timeStamp - movedAt < 100) return;
    movedAt = e.timeStamp;
    send("move", e);
  });
  on("pointerdown", (e) => {
    const t = e.composedPath()[0];
    const onScrollBar = t.clientWidth > 0 && (t.scrollHeight > t.clientHeight && e.offsetX >= t.clientWidth || t.scrollWidth > t.clientWidth && e.offsetY >= t.clientHeight);
    pressed = onScrollBar ? null : e.button;
    send(onScrollBar ? "move" : "down", e, { button: e.button, appeared: Math.max(...e.composedPath().map((node) => appeared.get(node) ?? 0)) });
  });
  on("pointerup dragend", (e) => {
    if (pressed !== null) send("up", e, { button: pressed });
    pressed = null;
  });
  const notches = (delta) => Math.sign(delta) * Math.max(1, Math.round(Math.abs(delta) / 120));
  on("wheel", (e) => send("wheel", e, { dx: notches(e.deltaX), dy: notches(e.deltaY) }));
  on("keydown", (e) => send(e.isComposing ? "move" : "key", e, { key: e.key, code: e.code, altGraph: e.getModifierState("AltGraph") }));
  on("compositionend", (e) => e.data && report(JSON.stringify({ kind: "composed", time: Date.now(), key: e.data })));

  let scanned = -1;
  return {
    // probe gives a version that differs whenever the frame may look different. A script can set a
    // field and an animation can move things with no event, so it covers those too.
    probe(isRecording) {
      announced = false;
      recording = isRecording;
      let version = `${changes}`;
      for (const root of roots) {
        if (root.host?.isConnected === false) roots.delete(root);
        if (scanned !== changes) for (const e of root.querySelectorAll("*")) if (e.shadowRoot) watch(e.shadowRoot);
        for (const e of root.querySelectorAll("input, textarea, select")) version += `|${e.checked}${e.type === "password" ? "" : e.value}`;
      }
      scanned = changes;
      if (document.getAnimations().some((a) => a.playState === "running")) version += performance.now();
      return { version, loading: document.readyState === "loading", width: innerWidth, height: innerHeight, scale: devicePixelRatio, rows: document.getElementsByTagName("tr").length };
    },
    // fillDate sets a date or time field that has the focus, whose keys would depend on the browser's language.
    fillDate(text) {
      const e = focused();
      if (!/^(date|time|month|week|datetime-local)$/.test(e?.type)) return false;
      e.value = text;
      for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
      return true;
    },
    leave() {
      life.abort();
      observer.disconnect();
      for (const root of roots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => sheet !== inPageLists);
    },
  };
}
