"""A list of parcels with a form in a dialog. It refuses two of them, and lays a notice over New after each save."""
import sqlite3
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

db = sqlite3.connect(sys.argv[1], timeout=10)
window, layers = Gtk.Window(title="Parcels", default_width=400, default_height=160), Gtk.Overlay()
new, notice = Gtk.Button(label="New", halign="center", valign="start"), Gtk.Button(label="Take it back", valign="start")
notice.set_no_show_all(True)
layers.add(new)
layers.add_overlay(notice)
window.add(layers)


def write(statement, *values):
    db.execute(statement, values)
    db.commit()


def save(form, label, problem):
    if label == "Acid":
        message = Gtk.MessageDialog(transient_for=form, modal=True, buttons=Gtk.ButtonsType.OK, text="We do not carry that")
        message.connect("response", lambda *_: message.destroy())
        message.show()
    elif label == "Anvil":
        problem.set_text("A parcel must weigh under 30 kg")
    else:
        write("INSERT INTO parcel (label) VALUES (?)", label)
        form.destroy()
        notice.show()
        GLib.timeout_add(1500, notice.hide)


def open_form(_button):
    form, field, problem = Gtk.Dialog(title="New parcel", transient_for=window, modal=True), Gtk.Entry(), Gtk.Label()
    field.get_accessible().set_name("Label")
    form.get_content_area().add(field)
    form.get_content_area().add(problem)
    form.add_button("Save", Gtk.ResponseType.OK)
    form.connect("response", lambda _, answer: save(form, field.get_text(), problem) if answer == Gtk.ResponseType.OK else form.destroy())
    form.show_all()


new.connect("clicked", open_form)
notice.connect("clicked", lambda _: write("DELETE FROM parcel"))
window.show_all()
Gtk.main()
