"""The order form in GTK 3 or 4."""
import sys

import gi

gi.require_version("Gtk", sys.argv[1] + ".0")
from gi.repository import Gio, GLib, Gtk

old = sys.argv[1] == "3"
if old:
    Gtk.Box.append = Gtk.Box.add
    Gtk.Bin.set_child = Gtk.Bin.add
    Gtk.Window.present = Gtk.Window.show_all
Gtk.Settings.get_default().set_property("gtk-enable-animations", False)


def log(key, value):
    print(key, value, sep="=", flush=True)


def button(name, action=None, **properties):
    widget = Gtk.Button(label=name, **properties)
    widget.connect("clicked", lambda _: (log("pressed", name), action and action()))
    return widget


def entry(name, widget):
    widget.connect("changed", lambda _: log(name, widget.get_text()))
    return labelled(name, widget)


def row(*widgets, orientation="horizontal"):
    box = Gtk.Box(spacing=6, orientation=orientation)
    for widget in widgets:
        box.append(widget)
    return box


def labelled(name, widget):
    widget.set_hexpand(True)
    return row(Gtk.Label(label=name, mnemonic_widget=widget, width_chars=8), widget)


def ask():
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True, default_width=200)
    dialog.get_content_area().append(button("Yes", dialog.destroy))
    dialog.present()
    dialog.get_display().sync()
    log("shown", "Question")


def open_twin():
    twin = Gtk.Window(title="Order", child=button("Other"))
    twin.connect("delete-event" if old else "close-request", lambda *_: log("closed", "twin"))
    twin.present()


window = Gtk.Window(title="Order", default_width=600, default_height=560)
actions, count = Gio.SimpleActionGroup(), Gio.SimpleAction(name="count")
count.connect("activate", lambda *_: log("pressed", "Count"))
actions.add_action(count)
window.insert_action_group("order", actions)
menus, tools = Gio.Menu(), Gio.Menu()
tools.append("Count", "order.count")
menus.append_submenu("Tools", tools)

size = Gtk.ComboBoxText() if old else Gtk.DropDown.new_from_strings(["Small", "Medium", "Large"])
if old:
    for text in ("Small", "Medium", "Large"):
        size.append_text(text)
    size.set_active(0)
    size.connect("changed", lambda _: log("Size", size.get_active_text()))
else:
    size.connect("notify::selected", lambda *_: log("Size", size.get_selected_item().get_string()))
urgent = Gtk.CheckButton(label="Urgent")
urgent.connect("toggled", lambda _: log("Urgent", "on" if urgent.get_active() else ""))
undo = button("Undo", lambda: undo.set_visible(False), halign="start", width_request=90)
if old:
    undo.set_no_show_all(True)
undo.set_visible(False)
buttons = Gtk.Overlay(child=row(button("Go"), button("Stop", sensitive=False), button("Ask", ask),
                                button("Twin", open_twin), button("Notify", lambda: undo.set_visible(True))))
buttons.add_overlay(undo)

if old:
    titles = ["Code", "Title"] + [f"Week {i}" for i in range(2, 300)]
    store = Gtk.ListStore(str, str)
    for i in range(500):
        store.insert_with_valuesv(-1, [0, 1], [f"Code {i}", f"Title {i}"])
    stock = Gtk.TreeView(model=store, fixed_height_mode=True)
    for i, title in enumerate(titles):
        column = Gtk.TreeViewColumn(title, Gtk.CellRendererText(), **({"text": i} if i < 2 else {}))
        column.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
        column.set_fixed_width(120)
        stock.append_column(column)
    stock.get_selection().set_mode(Gtk.SelectionMode.MULTIPLE)
    stock.get_selection().connect("changed", lambda rows: log("Stock", [path[0] for path in rows.get_selected_rows()[1]]))
else:
    chosen = Gtk.MultiSelection(model=Gtk.StringList.new([str(i) for i in range(40)]))
    chosen.connect("selection-changed", lambda *_: log("Stock", [i for i in range(40) if chosen.is_selected(i)]))
    stock = Gtk.ColumnView(model=chosen)
    for title in ("Code", "Title"):
        cells = Gtk.SignalListItemFactory()
        cells.connect("bind", lambda _, cell, title: cell.set_child(
            Gtk.Label(label=f"{title} {cell.get_item().get_string()}")), title)
        stock.append_column(Gtk.ColumnViewColumn(title=title, factory=cells, fixed_width=120))

pages = Gtk.Notebook()
for title in ("Goods", "Post"):
    pages.append_page(button(f"Check {title}"), Gtk.Label(label=title))

window.set_child(row(
    (Gtk.MenuBar if old else Gtk.PopoverMenuBar).new_from_model(menus),
    entry("Name", Gtk.Entry()),
    entry("PIN", Gtk.Entry(visibility=False) if old else Gtk.PasswordEntry()),
    entry("Amount", Gtk.SpinButton.new_with_range(0, 999, 1)),
    labelled("Size", size),
    urgent,
    buttons,
    pages,
    Gtk.ScrolledWindow(child=stock, vexpand=True),
    orientation="vertical",
))
window.present()
GLib.MainLoop().run()
