"""A list that loads a record when it is first selected, and opens it on a double click."""
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

rows = Gtk.ListStore(str)
for name in ("Ann", "Bob", "Cy"):
    rows.append([name])
table, status, loaded = Gtk.TreeView(model=rows), Gtk.Label(label="Nothing is open"), {"Ann"}
table.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))


def load(selection):
    model, row = selection.get_selected()
    if row and model[row][0] not in loaded:
        loaded.add(model[row][0])
        time.sleep(0.6)


def show(_table, path, _column):
    print("opened", rows[path][0], flush=True)
    status.set_text("Record of " + rows[path][0])


table.get_selection().connect("changed", load)
table.connect("row-activated", show)
box, window = Gtk.VBox(), Gtk.Window(title="Slow list", default_width=300)
box.add(table)
box.add(status)
window.add(box)
window.show_all()
Gtk.main()
