# Executes Python as Windows Agent Arena's server does: in one lasting process, with new globals each time.
import json, pyperclip, subprocess, sys, time
from types import SimpleNamespace as Thing

# Xlib prints a warning as it is imported.
replies, sys.stdout = sys.stdout, sys.stderr

from pynput import keyboard, mouse
from Xlib import X

FOCUSED, SECRET, CHECKED = 2, 16, 32  # as in backends.State

pyperclip.set_clipboard("xclip")  # Its other ways on Linux need a main loop.
start_copy = pyperclip.copy


def copy(text):
    """Returns once the clipboard holds the text, as on Windows. xclip returns before it owns the clipboard."""
    start_copy(text)
    while pyperclip.paste() != text:
        time.sleep(0.005)


pyperclip.copy = copy


class Mouse(mouse.Listener):
    """Hears through Keyboard. Windows calls hooks in the order of the input, and two listeners on X11 would race."""

    start = wait = lambda self: None
    is_alive = lambda self: True

    def __init__(self, **callbacks):
        super().__init__(**callbacks)
        Keyboard.mouse = self


class Keyboard(keyboard.Listener):
    _EVENTS = (X.KeyPress, X.ButtonRelease)

    def _handle(self, display, event):
        listener = self.mouse if event.type in (X.ButtonPress, X.ButtonRelease) else super()
        listener._handle(display, event)


keyboard.Listener, mouse.Listener = Keyboard, Mouse

order = {}


def element(node):
    r, state = node["bounds"], node.get("state", 0)
    return Thing(
        CurrentBoundingRectangle=Thing(left=r["x"], top=r["y"], right=r["x"] + r["w"], bottom=r["y"] + r["h"]),
        CurrentIsPassword=bool(state & SECRET),
        GetCurrentPropertyValue={30003: 50002 if node["role"] == "checkbox" else 0, 30019: bool(state & SECRET), 30086: int(bool(state & CHECKED))}.get,
    )


def find_all(scope, condition):
    found = list(filter(condition, map(element, order["Nodes"] or [])))
    return Thing(Length=len(found), GetElement=found.__getitem__)


# pywinauto runs only on Windows, so this much of UI Automation answers from the last tree.
uia = Thing(
    GetFocusedElement=lambda: [element(n) for n in order["Nodes"] if n.get("state", 0) & FOCUSED][-1],
    GetRootElement=lambda: Thing(FindAll=find_all),
    CreatePropertyCondition=lambda key, value: lambda e: e.GetCurrentPropertyValue(key) == value,
    CreateOrCondition=lambda a, b: lambda e: a(e) or b(e),
)
sys.modules["pywinauto"] = Thing()
sys.modules["pywinauto.uia_defines"] = Thing(IUIA=lambda: Thing(iuia=uia))


class Window:
    """As much of pygetwindow, which has nothing for X11, as a program in the background gets."""

    isMinimized = False

    def __init__(self, listed):
        self.id, _, left, top, _, _, _, self.title = listed.split(None, 7)
        self.left, self.top = int(left), int(top)

    def activate(self):
        raise PermissionError("Error code from Windows: 0")

    def minimize(self):
        self.isMinimized = True

    def restore(self):
        if self.isMinimized:
            subprocess.run(["wmctrl", "-i", "-a", self.id], check=True)


def windows_with_title(title):
    listed = subprocess.run(["wmctrl", "-lG"], capture_output=True, text=True, check=True).stdout
    return [Window(line) for line in listed.splitlines() if title.upper() in line.upper()]


sys.modules["pygetwindow"] = Thing(getWindowsWithTitle=windows_with_title, PyGetWindowException=PermissionError)

for line in sys.stdin:
    order = json.loads(line)
    try:
        exec(order["Command"], {})
        reply = {"status": "success"}
    except Exception as e:
        reply = {"status": "error", "message": str(e)}
    print(json.dumps(reply), file=replies, flush=True)
