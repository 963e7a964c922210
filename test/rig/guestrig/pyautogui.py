# As much of pyautogui as the backend uses, over xdotool, for a machine that cannot install the real one.
import contextlib, subprocess

NAMES = dict(enter="Return", backspace="BackSpace", pageup="Prior", pagedown="Next", win="super", **{"+": "plus"})
NAMES.update({key: key.title() for key in "tab escape delete insert home end up down left right".split() + [f"f{n}" for n in range(1, 13)]})


def xdotool(*args):
    return subprocess.check_output(["xdotool", *map(str, args)], text=True)


def size():
    return [int(n) for n in xdotool("getdisplaygeometry").split()]


def moveTo(x, y):
    xdotool("mousemove", x, y)


def click(x, y, clicks, button):
    xdotool("mousemove", x, y, "click", "--repeat", clicks, "--delay", 1, dict(left=1, middle=2, right=3)[button])


def mouseDown():
    xdotool("mousedown", 1)


def mouseUp():
    xdotool("mouseup", 1)


def scroll(notches):
    xdotool("click", "--repeat", abs(notches), "--delay", 1, 4 if notches > 0 else 5)


def isValidKey(key):
    return key.isascii()


def hotkey(*keys):
    xdotool("key", "+".join(NAMES.get(key, key) for key in keys))


def write(text):  # The real one drops these too.
    xdotool("type", "--delay", 0, "--", text.encode("ascii", "ignore").decode())


@contextlib.contextmanager
def hold(key):
    xdotool("keydown", key)
    yield
    xdotool("keyup", key)
