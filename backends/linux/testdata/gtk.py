"""A form in GTK 3 that prints a line, KEY=VALUE, for each thing that reaches it."""
import argparse
import time

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GLib, Gtk

parser = argparse.ArgumentParser()
parser.add_argument("--title", default="Form")
parser.add_argument("--rows", type=int, default=500)
parser.add_argument("--editor", action="store_true", help="show the note alone")
parser.add_argument("--fields", type=int, default=0, help="show so many labelled fields alone")
options = parser.parse_args()
Gtk.Settings.get_default().set_property("gtk-enable-animations", False)
window = Gtk.Window(title=options.title, default_width=560, default_height=560)
shortcuts = Gtk.AccelGroup()
window.add_accel_group(shortcuts)


def log(key, value):
    print(key, str(value).replace("\n", "\\n"), sep="=", flush=True)


def button(name, action=None):
    widget = Gtk.Button(label=name)
    widget.connect("clicked", lambda _: (log("pressed", name), action and action()))
    return widget


def item(name, *inside):
    widget = Gtk.MenuItem(label=name)
    if inside:
        widget.set_submenu(menu(*inside))
    else:
        widget.connect("activate", lambda _: log("pressed", name))
    return widget


def menu(*items):
    widget = Gtk.Menu()
    for child in items:
        widget.append(child)
    widget.show_all()
    return widget


def row(*widgets):
    box = Gtk.Box(spacing=6)
    for widget in widgets:
        box.pack_start(widget, not isinstance(widget, Gtk.Label), True, 0)
    return box


def labelled(name, widget):
    return row(Gtk.Label(label=name, mnemonic_widget=widget, width_chars=6), widget)


def entry(name, **properties):
    widget = Gtk.Entry(**properties)
    widget.connect("changed", lambda _: log(name, widget.get_text()))
    return widget


def scrolled(widget):
    area = Gtk.ScrolledWindow()
    area.add(widget)
    return area


def ask():
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True, default_width=200)
    dialog.get_content_area().add(button("Yes", dialog.destroy))
    dialog.show_all()


def slide():
    """Moves the window for a third of a second."""
    x, y = window.get_position()
    for step in range(1, 21):
        GLib.timeout_add(16 * step, window.move, x + 5 * step, y)
    GLib.timeout_add(400, log, "slid", "")


name, city, note = entry("Name"), entry("City"), Gtk.TextView(height_request=40)
note.get_buffer().connect("changed", lambda text: log("Note", text.props.text))
cities = Gtk.ListStore(str)
for text in ("Paris", "Parma", "Rome"):
    cities.append([text])
city.set_completion(Gtk.EntryCompletion(model=cities))
city.get_completion().set_text_column(0)

urgent = Gtk.CheckButton(label="Urgent")
urgent.connect("toggled", lambda _: log("Urgent", "on" if urgent.get_active() else ""))
size = Gtk.ComboBoxText()
for text in ("Small", "Medium", "Large"):
    size.append_text(text)
size.set_active(0)
size.connect("changed", lambda _: log("Size", size.get_active_text()))

go, stop = button("Go"), button("Stop")
go.add_accelerator("clicked", shortcuts, Gdk.KEY_g, Gdk.ModifierType.CONTROL_MASK, 0)
stop.set_sensitive(False)
hint = button("Hint")
hint.set_tooltip_text("A tooltip that is\nlarge enough\nto lie over\nthe controls below it")

source, target = button("Source"), button("Target")
source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, None, Gdk.DragAction.COPY)
source.drag_source_add_text_targets()
source.connect("drag-data-get", lambda _, drag, data, *rest: data.set_text("parcel", -1))
target.drag_dest_set(Gtk.DestDefaults.ALL, None, Gdk.DragAction.COPY)
target.drag_dest_add_text_targets()
target.connect("drag-data-received", lambda _, drag, x, y, data, *rest: log("dropped", data.get_text()))

store = Gtk.ListStore(str, str)
for i in range(options.rows):
    store.insert_with_valuesv(-1, [0, 1], [f"Code {i}", f"Name {i}"])
table = Gtk.TreeView(model=store, fixed_height_mode=True)
for i, title in enumerate(("Code", "Name")):
    column = Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=i)
    if title == "Code":  # a cell of two parts has no name of its own
        column.pack_start(Gtk.CellRendererPixbuf(), False)
    column.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
    column.set_fixed_width(160)
    table.append_column(column)
table.get_selection().connect("changed", lambda rows: [log("List", path) for path in rows.get_selected_rows()[1]])
table.connect("row-activated", lambda _, path, column: log("opened", path))
context = menu(item("Archive"))
context.attach_to_widget(table)
table.connect("button-press-event", lambda _, event: event.button == 3 and context.popup_at_pointer(event))


def edit():
    store[1][1] = store[len(store) - 1][1] = "Edited"


far = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for i in range(12):
    far.add(button(f"Far {i}"))

bar = Gtk.MenuBar()
bar.append(item("Tools", item("Count"), item("More", item("Deep"))))
page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
for part in (
    bar,
    labelled("Name", name),
    labelled("PIN", entry("PIN", visibility=False)),
    labelled("Note", note),
    row(urgent, labelled("Size", size)),
    row(go, stop, button("Ask", ask), hint, button("Slide", slide), button("Busy", lambda: time.sleep(0.6))),
    labelled("City", city),
    row(source, target, button("Edit", edit), button("Reverse", lambda: store.reorder(list(range(len(store)))[::-1])),
        button("Remove", lambda: store.remove(store.get_iter_first()))),
):
    page.add(part)
page.pack_start(row(scrolled(table), scrolled(far)), True, True, 0)
table.get_parent().set_size_request(340, -1)
if options.editor:
    note.get_parent().remove(note)
if options.fields:
    sheet = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for first in range(0, options.fields, 5):
        sheet.add(row(*(labelled(f"Field {i}", Gtk.Entry()) for i in range(first, first + 5))))
    page = scrolled(sheet)
window.add(note if options.editor else page)
window.connect("destroy", Gtk.main_quit)
name.grab_focus()
window.show_all()
Gtk.main()
