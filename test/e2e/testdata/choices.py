"""A GTK grid with two columns of drop-down cells, the second with text of its own."""
import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

rows = Gtk.ListStore(str, str, str)
for code in ("A-1", "A-2", "A-3"):
    rows.append([code, "Open", "Low"])
grid = Gtk.TreeView(model=rows)
grid.append_column(Gtk.TreeViewColumn("Code", Gtk.CellRendererText(), text=0))


def add_choices(index, title, names, has_entry):
    model = Gtk.ListStore(str)
    for name in names:
        model.append([name])
    cell = Gtk.CellRendererCombo(model=model, text_column=0, editable=True, has_entry=has_entry)
    cell.connect("edited", lambda _, path, text: rows.set_value(rows.get_iter(path), index, text))
    column = Gtk.TreeViewColumn(title, cell, text=index)
    column.set_min_width(180)
    grid.append_column(column)


add_choices(1, "State", ("Open", "Paid", "Void"), False)
add_choices(2, "Rank", ("Low", "Medium", "High"), True)
save = Gtk.Button(label="Save")
save.connect("clicked", lambda _: print("saved", "; ".join(" ".join(row) for row in rows), flush=True))
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.pack_start(grid, True, True, 0)
box.add(save)
window = Gtk.Window(title="Choices", default_height=300)
window.add(box)
window.show_all()
Gtk.main()
