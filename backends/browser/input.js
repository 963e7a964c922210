// This reports a person's input to the backend, with the element that took it. See page.js.
({ report, on, focused, richText, isNew, isAltered }) => {
  // recording is undefined until the backend has said, and nothing is left out meanwhile.
  let recording;

  const around = (e) => e.assignedSlot ?? e.parentElement ?? e.getRootNode().host;
  // sighting says enough of an element for the backend to find it in a reading.
  const sighting = (e) => {
    if (!(e instanceof Element)) return;
    const tags = [], box = e.getBoundingClientRect();
    for (let a = e; a; a = around(a)) if (a.nodeName !== "SLOT") tags.push(a.nodeName);
    return { tags, id: e.getAttribute("id") ?? "", name: e.getAttribute("name") ?? "", box: [box.x, box.y, box.width, box.height], scroll: [scrollX, scrollY] };
  };
  // No reading from outside keeps up with a quick typist, so each key and click tells what its field held.
  const field = () => {
    const e = focused();
    if (e?.isContentEditable) return { ...sighting(e), value: richText.call(e) };
    if (e?.matches("input, textarea")) return { ...sighting(e), value: e.type === "password" ? "" : e.value };
  };
  const describe = (kind, e, more) => ({
    kind, time: Date.now(), x: Math.floor(e.clientX ?? 0), y: Math.floor(e.clientY ?? 0),
    mods: e.ctrlKey | (e.altKey << 1) | (e.shiftKey << 2) | (e.metaKey << 3),
    target: sighting(e.composedPath()[0]), unread: isNew(e), field: field(), ...more,
  });

  let touched, telling;
  // touch tells only the time, and not of each key, which would slow typing down.
  const touch = () => {
    touched = Date.now();
    telling ??= setTimeout(() => {
      telling = null;
      report(JSON.stringify({ kind: "move", time: touched }));
    }, 30);
  };
  const tell = (kind, e, more) => (recording === false ? touch() : report(JSON.stringify(describe(kind, e, more))));

  // A press on something that has not been read is kept from the page, with all input that follows it. The backend
  // reads the page and then sends the same input again. held waits for that, and awaited is on its way back.
  let held = [], awaited = [], swallowing = false, asked = false, timer;
  const patience = { release: 3000, reading: 30000, resending: 2000 };
  const after = (limit, then) => {
    clearTimeout(timer);
    timer = setTimeout(then, limit);
  };
  const ask = () => {
    awaited = [];
    if (held.length === 0) return clearTimeout(timer);
    if (!asked) report('{"kind": "hold"}');
    asked = true;
    after(patience.reading, () => ([held, asked] = [[], false])); // The backend has gone, and the page is the person's again.
  };
  const swallow = (e) => {
    e.stopImmediatePropagation();
    if (e.type !== "pointerdown") e.preventDefault(); // That would also keep its mousedown from being cancelled.
  };
  const hold = (kind, e, more) => {
    swallow(e);
    const element = kind === "down" ? e.composedPath()[0] : held.findLast((h) => h.element)?.element;
    held.push({ input: describe(kind, e, more), element, box: element?.getBoundingClientRect() });
    if (awaited.length > 0 || asked) return;
    if (kind === "down") after(patience.release, ask);
    else ask();
  };
  // moved gives held input at the place to which its element has gone meanwhile.
  const moved = ({ input, element, box }) => {
    const now = element?.getBoundingClientRect();
    if (!now?.width || !box.width || !box.height) return input;
    const x = Math.floor(now.x + (input.x + 0.5 - box.x) * now.width / box.width);
    const y = Math.floor(now.y + (input.y + 0.5 - box.y) * now.height / box.height);
    return { ...input, x, y, target: sighting(element) };
  };
  const take = (kind, e, more) => {
    const next = awaited[0];
    const resent = next?.input.kind === kind && next.input.key?.toLowerCase() === more.key?.toLowerCase();
    const unread = recording && kind === "down" && (isNew(e) || isAltered(e));
    swallowing = !resent && (held.length + awaited.length > 0 || unread);
    if (swallowing) return hold(kind, e, more);
    if (!resent || !next.told) tell(kind, e, more);
    if (resent && awaited.shift() && awaited.length === 0) ask();
  };

  const onInput = (types, handle, passive) => on(types, (e) => e.isTrusted && handle(e), window, passive);
  let pressed = null;
  onInput("pointermove", touch);
  onInput("pointerdown", (e) => {
    const t = e.composedPath()[0];
    const onScrollBar = t.clientWidth > 0 && (t.scrollHeight > t.clientHeight && e.offsetX >= t.clientWidth || t.scrollWidth > t.clientWidth && e.offsetY >= t.clientHeight);
    pressed = onScrollBar ? null : e.button;
    swallowing = false;
    if (onScrollBar) touch();
    else take("down", e, { button: e.button });
  }, false);
  onInput("pointerup dragend", (e) => {
    const button = pressed ?? (awaited[0]?.input.kind === "up" ? e.button : null);
    pressed = null;
    if (button !== null) take("up", e, { button });
  }, false);
  onInput("mousedown mouseup click auxclick dblclick contextmenu", (e) => {
    if (!swallowing) return;
    swallow(e);
    if (e.type.startsWith("mouse") && held.length > 0) held.at(-1).input.count = e.detail;
  }, false);
  onInput("keydown", (e) => {
    if (e.isComposing || /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process)$/.test(e.key)) touch();
    else take("key", e, { key: e.key, code: e.code, altGraph: e.getModifierState("AltGraph") });
  }, false);
  const notches = (delta) => Math.sign(delta) * Math.max(1, Math.round(Math.abs(delta) / 120));
  onInput("wheel", (e) => tell("wheel", e, { dx: notches(e.deltaX), dy: notches(e.deltaY) }));
  on("compositionend", (e) => e.data && tell("composed", e, { key: e.data }));
  // chosen keeps a recording's files, whose paths only the backend can ask for.
  const chosen = [];
  const tellFiles = (e, files) => [...(files ?? [])].forEach((file) => tell("file", e, { key: file.name, count: recording ? chosen.push(file) - 1 : 0 }));
  onInput("drop", (e) => tellFiles(e, e.dataTransfer?.files));
  onInput("paste", (e) => tellFiles(e, e.clipboardData?.files));

  // The browser does not say whether a script or the person went back or closed the tab.
  const byScript = () => recording && report('{"kind": "script"}');
  if (window === top && window.navigation) on("navigate", (e) => e.navigationType === "traverse" && !e.userInitiated && byScript(), navigation);
  // A script's close() marks the window only after this event, and before the script's turn is over.
  if (window === top) on("beforeunload", () => queueMicrotask(() => closed && byScript()));

  return {
    record(isRecording) {
      recording = isRecording;
    },
    chosen,
    choseFiles: (e) => e.isTrusted && tellFiles(e, e.target.files),
    isHolding: () => held.length + awaited.length > 0,
    // heldPress gives the press that is held, if it comes first, for the backend to pass on before the page has it.
    heldPress() {
      if (held[0]?.input.kind !== "down") return null;
      held[0].told = true;
      return moved(held[0]);
    },
    // release gives the held input up to the next press, and lets it through when it comes again.
    release() {
      asked = false;
      const next = held.findIndex((h, i) => i > 0 && h.input.kind === "down");
      awaited = held.splice(0, next < 0 ? held.length : next);
      after(patience.resending, ask);
      return awaited.map(moved);
    },
  };
}
