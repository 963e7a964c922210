# Executes Python as Windows Agent Arena's server does: in one lasting process, with new globals each time.
import json, pyperclip, sys, types

pyperclip.set_clipboard("xclip")  # Its other ways on Linux need a main loop.

order, replies, sys.stdout = {}, sys.stdout, sys.stderr


def focused():
    r = order["Focus"]
    return types.SimpleNamespace(CurrentBoundingRectangle=types.SimpleNamespace(left=r["x"], top=r["y"], right=r["x"] + r["w"], bottom=r["y"] + r["h"]))


# pywinauto runs only on Windows.
sys.modules["pywinauto"] = types.ModuleType("pywinauto")
sys.modules["pywinauto.uia_defines"] = types.SimpleNamespace(IUIA=lambda: types.SimpleNamespace(iuia=types.SimpleNamespace(GetFocusedElement=focused)))

for line in sys.stdin:
    order = json.loads(line)
    try:
        exec(order["Command"], {})
        reply = {"status": "success"}
    except Exception as e:
        reply = {"status": "error", "message": str(e)}
    print(json.dumps(reply), file=replies, flush=True)
