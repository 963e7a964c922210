# Runs inside Windows Agent Arena's server. The caller appends one call of main, whose argument is
# JSON in base64, so no user's text is ever source. The route returns no output, so an answer is raised.
import base64, hashlib, json, re, secrets, sys, time, types

# The server keeps nothing between commands but its modules.
state = sys.modules.setdefault("reprise_state", types.ModuleType("reprise_state")).__dict__
for name, value in dict(ears=None, events=None, polled=0, touched=None, sending=False, presses=0, mods=0, keys={}, left=None).items():
    state.setdefault(name, value)

now = time.perf_counter
WINDOWS = sys.platform == "win32"
DOWN, UP, WHEEL, KEY = 1, 2, 3, 4  # as in backends.EventKind
BUTTONS = ["left", "right", "middle"]
MODIFIERS = {"ctrl": 1, "alt": 2, "shift": 4, "cmd": 8}
# pyautogui drops what is not ASCII, and garbles dead keys and the keys that layouts place differently.
PLAIN = re.compile(r"[A-Za-z0-9 .,:;/_=+*!?%&()-]*")


def send(order):
    import pyautogui as gui

    gui.FAILSAFE, gui.PAUSE = False, 0
    ((kind, what),) = order["Input"].items()
    state.update(sending=True, presses=0)
    try:
        presses = globals()["send_" + kind.lower()](gui, what)
        # The listeners hear of input late, and must not take ours for a person's.
        end = now() + 1
        while state["ears"] and state["presses"] < presses and now() < end:
            time.sleep(0.002)
    finally:
        state["sending"] = False


def send_click(gui, click):
    times = 2 if click["Double"] else 1
    gui.click(click["At"]["x"], click["At"]["y"], clicks=times, button=BUTTONS[click["Button"]])
    return times


def send_drag(gui, drag):
    (x, y), (to_x, to_y) = [(drag[end]["x"], drag[end]["y"]) for end in ("From", "To")]
    gui.moveTo(x, y)
    try:
        gui.mouseDown()
        for i in range(1, 9):  # Toolkits begin a drag only after some motion.
            gui.moveTo(x + (to_x - x) * i // 8, y + (to_y - y) * i // 8)
            time.sleep(0.01)
    finally:
        gui.mouseUp()
    return 1


def send_scroll(gui, scroll):
    gui.moveTo(scroll["At"]["x"], scroll["At"]["y"])
    notch = 120 if WINDOWS else 1
    if scroll["DY"]:
        gui.scroll(-scroll["DY"] * notch)
    if scroll["DX"]:  # On Windows, hscroll turns the upright wheel.
        with gui.hold("shift"):
            gui.scroll(-scroll["DX"] * notch)
    return 1 if WINDOWS else abs(scroll["DX"]) + abs(scroll["DY"])


def send_chord(gui, chord):
    keys = [{"primary": "ctrl", "meta": "win", "plus": "+"}.get(key, key) for key in chord.split("+")]
    if not gui.isValidKey(keys[-1]):
        raise ValueError("pyautogui has no such key")
    gui.hotkey(*keys)
    return 1


def send_text(gui, text):
    if PLAIN.fullmatch(text):
        gui.write(text)
        return len(text)
    import pyperclip

    state["left"] = hash(text)
    pyperclip.copy(text)
    gui.hotkey("ctrl", "v")
    time.sleep(0.15)  # The application reads the clipboard only once it takes the key.
    return 1


def activate(order):
    import pygetwindow

    title, bounds = order["Window"]["title"], order["Window"]["bounds"]
    titled = [window for window in pygetwindow.getWindowsWithTitle(title) if window.title == title]
    if not titled:
        raise LookupError("the window has closed")
    window = min(titled, key=lambda w: abs(w.left - bounds["x"]) + abs(w.top - bounds["y"]))
    if not window.isMinimized:
        try:
            return window.activate()
        except pygetwindow.PyGetWindowException:  # Windows keeps a program in the background from doing that.
            window.minimize()
    window.restore()


def clear(order):
    import pyperclip

    pyperclip.copy("")


def clipboard(order):
    import pyperclip

    text = pyperclip.paste()
    state["left"] = hash(text)
    return {"Text": text}


def tidy(order):
    """Empties the clipboard if it still holds what was pasted or read back."""
    left, state["left"] = state["left"], None
    if left is not None:
        import pyperclip

        if hash(pyperclip.paste()) == left:
            clear(order)


def place(element):
    r = element.CurrentBoundingRectangle
    return {"x": r.left, "y": r.top, "w": r.right - r.left, "h": r.bottom - r.top}


def hints(order):
    """Asks UI Automation for what the server's tree leaves out."""
    DESCENDANTS, CONTROL_TYPE, IS_PASSWORD, TOGGLE_STATE, CHECK_BOX = 4, 30003, 30019, 30086, 50002
    try:
        from pywinauto.uia_defines import IUIA
    except ImportError:  # The guest is not Windows.
        return {}
    uia, known = IUIA().iuia, {"Secret": [], "Ticked": [], "Unticked": []}
    wanted = uia.CreateOrCondition(uia.CreatePropertyCondition(IS_PASSWORD, True), uia.CreatePropertyCondition(CONTROL_TYPE, CHECK_BOX))
    found = uia.GetRootElement().FindAll(DESCENDANTS, wanted)
    for e in map(found.GetElement, range(found.Length if found else 0)):
        kind = "Secret" if e.CurrentIsPassword else "Ticked" if e.GetCurrentPropertyValue(TOGGLE_STATE) == 1 else "Unticked"
        known[kind].append(place(e))
    try:
        known["Focus"] = place(uia.GetFocusedElement())
    except Exception:  # Nothing has the focus.
        pass
    return {"Hints": known}


def heard(**event):
    if state["sending"]:
        state["presses"] += event["Kind"] != UP
        return
    if event["Kind"] != UP:
        state["touched"] = now()
    if now() - state["polled"] > 60:  # The recorder has gone, and nobody's keys are kept.
        state["events"] = None
    if state["events"] is not None:
        state["events"].append(dict(event, Time=now(), Mods=state["mods"]))


def clicked(x, y, button, down, *_):
    if button.name in BUTTONS:
        heard(Kind=DOWN if down else UP, At={"x": x, "y": y}, Button=BUTTONS.index(button.name))


def modifier(key):
    name = getattr(key, "name", "")
    return 0 if name == "alt_gr" else MODIFIERS.get(name.split("_")[0], 0)


def pressed(key, *_):
    state["mods"] |= modifier(key)
    name, char = getattr(key, "name", ""), getattr(key, "char", None)
    if name == "space":
        char = " "
    elif char and char < " ":  # Windows gives Ctrl+S as a control character.
        char = chr(ord(char) + 96)
    if char and not getattr(key, "is_dead", False):
        shortcut = state["mods"] & ~4 not in (0, 3)  # Windows gives AltGr as Ctrl and Alt.
        heard(Kind=KEY, Key={" ": "space", "+": "plus"}.get(char, char.lower()), Text="" if shortcut else char)
    elif re.fullmatch(r"enter|tab|esc|backspace|delete|insert|home|end|page_up|page_down|up|down|left|right|f\d|f1[012]", name):
        heard(Kind=KEY, Key="escape" if name == "esc" else name.replace("_", ""))


def released(key, *_):
    state["mods"] &= ~modifier(key)


def listen():
    if not state["ears"]:
        from pynput import keyboard, mouse

        scrolled = lambda x, y, dx, dy, *_: heard(Kind=WHEEL, At={"x": x, "y": y}, DX=dx, DY=-dy)
        ears = [keyboard.Listener(on_press=pressed, on_release=released), mouse.Listener(on_click=clicked, on_scroll=scrolled)]
        for ear in ears:
            ear.start()
            ear.wait()
        time.sleep(0.1)  # A listener says that it is ready just before it is.
        state["ears"] = ears


def idle(order):
    try:
        listen()
    except ImportError:
        pass
    return {"Idle": state["touched"] and now() - state["touched"]}


def start(order):
    listen()
    state.update(events=[], polled=now())
    return {"Now": now()}


def poll(order):
    events = state["events"]
    if events is None or not all(ear.is_alive() for ear in state["ears"]):
        raise RuntimeError("the listener has ended, so input may have been missed")
    taken = events[:]
    del events[: len(taken)]
    state.update(polled=now(), events=None if order["Last"] else events)
    return {"Now": now(), "Events": taken}


def agree(order):
    """Chooses a key, and gives it so that only the host can read it. The server logs each command and answer."""
    modulus = base64.b64decode(order["Modulus"])
    n = int.from_bytes(modulus, "big")
    key = secrets.randbelow(n)
    state["keys"][order["Key"]] = key.to_bytes(len(modulus), "big")
    return {"Sealed": base64.b64encode(pow(key, 65537, n).to_bytes(len(modulus), "big")).decode()}


def unseal(order):
    sealed = order["Sealed"]

    def mask(data, label):
        stream = hashlib.shake_256(state["keys"][sealed["Key"]] + (label + sealed["Nonce"]).encode()).digest(len(data))
        return bytes(a ^ b for a, b in zip(data, stream))

    order = json.loads(mask(base64.b64decode(sealed["Data"]), "call"))
    answer = globals()[order["Do"]](order)
    return {"Sealed": base64.b64encode(mask(json.dumps(answer or {}).encode(), "answer")).decode()}


def main(argument):
    order = json.loads(base64.b64decode(argument))
    answer = globals()[order["Do"]](order)
    if answer is not None:
        raise Exception("reprise:" + json.dumps(answer))
