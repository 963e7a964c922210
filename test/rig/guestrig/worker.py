# Executes Python as Windows Agent Arena's server does: in one lasting process, with new globals each time.
import json, pyperclip, sys, time
from types import SimpleNamespace as Thing

FOCUSED, SECRET, CHECKED = 2, 16, 32  # as in backends.State

pyperclip.set_clipboard("xclip")  # Its other ways on Linux need a main loop.
start_copy = pyperclip.copy


def copy(text):
    """Returns once the clipboard holds the text, as on Windows. xclip returns before it owns the clipboard."""
    start_copy(text)
    while pyperclip.paste() != text:
        time.sleep(0.005)


pyperclip.copy = copy

order, replies, sys.stdout = {}, sys.stdout, sys.stderr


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

for line in sys.stdin:
    order = json.loads(line)
    try:
        exec(order["Command"], {})
        reply = {"status": "success"}
    except Exception as e:
        reply = {"status": "error", "message": str(e)}
    print(json.dumps(reply), file=replies, flush=True)
