#!/usr/bin/python3
"""Stand-ins for the programs that the built-in tasks use, by the name under which this one is called."""
import os, sys

name = os.path.basename(sys.argv[0])
if name == "cmd.exe" and ">" in sys.argv:
    sys.exit(open(sys.argv[-1], "w").close())
if name in ("cmd.exe", "powershell.exe"):
    sys.exit(print(open(sys.argv[-1] if name == "cmd.exe" else "display").read()))

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

window = Gtk.Window(title="Calculator" if name == "calc.exe" else "reprise-notepad.txt - Notepad", default_width=500, default_height=200)
if name == "calc.exe":
    keys, row = [], Gtk.Box()

    def press(_, key):
        keys.append(key)
        with open("display", "w") as display:
            display.write("Display is %s" % (eval("".join(keys[:-1])) if key == "=" else key))

    press(None, "")
    for label, key in {"Six": "6", "Seven": "7", "Multiply by": "*", "Equals": "="}.items():
        button = Gtk.Button(label=label)
        button.connect("clicked", press, key)
        row.add(button)
    window.add(row)
else:
    view, shortcuts = Gtk.TextView(), Gtk.AccelGroup()

    def save(*_):
        with open(sys.argv[1], "w") as file:
            file.write(view.get_buffer().props.text)

    shortcuts.connect(*Gtk.accelerator_parse("<Control>s"), 0, save)
    window.add_accel_group(shortcuts)
    window.add(view)
window.show_all()
Gtk.main()
