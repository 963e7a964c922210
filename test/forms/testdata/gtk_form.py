"""Shows a generated form in GTK 3, which has no masked field and no date field: both are made of its entry."""
import datetime

import gi

import link

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

window = Gtk.Window(title="Dispatch", default_width=460)
grid = Gtk.Grid(row_spacing=6, column_spacing=8, margin=12)
window.add(grid)
widgets, readers, describers = {}, {}, []


def spot(widget, x=None, y=None):
    top, size = widget.get_toplevel(), widget.get_allocation()
    _, left, upper = top.get_window().get_origin()
    x, y = widget.translate_coordinates(top, x or min(size.width // 2, 30), y or size.height // 2)
    return [left + x, upper + y]


def descendants(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    if isinstance(widget, Gtk.Container):
        widget.forall(lambda child: found.extend(descendants(child, kind)))
    return found


def text(field):
    entry = Gtk.Entry()
    return entry, entry.get_text


def mask(field):
    entry = Gtk.Entry()

    def punctuate():
        digits = "".join(filter(str.isdigit, entry.get_text()))[:6]
        shaped = digits[:3] + "-" + digits[3:] if len(digits) > 3 else digits
        if shaped != entry.get_text():
            entry.set_text(shaped)
            entry.set_position(-1)

    entry.connect_after("key-release-event", lambda *_: punctuate())
    return entry, entry.get_text


def spin(field):
    box = Gtk.SpinButton.new_with_range(1, 999, 1)
    return box, lambda: str(box.get_value_as_int())


def date(field):
    row, entry, calendar = Gtk.Box(), Gtk.Entry(hexpand=True), Gtk.Calendar(year=2027, month=2, day=0, visible=True)
    popover = Gtk.Popover(child=calendar)
    button = Gtk.MenuButton(popover=popover)
    row.add(entry)
    row.add(button)

    def take(*_):
        if calendar.props.day:
            entry.set_text(f"{calendar.props.year}-{calendar.props.month + 1:02}-{calendar.props.day:02}")
            popover.popdown()

    def describe(view):
        places = view["places"]
        places[field["label"] + "/open"] = spot(button)
        if not calendar.get_mapped():
            return
        first = datetime.date(calendar.props.year, calendar.props.month + 1, 1)
        view["month"] = first.strftime("%Y-%m")
        # The calendar tells where its arrows are only by their windows, and where its days are not at all.
        own = [w for w in calendar.get_window().get_children() if w.get_user_data() == hash(calendar)]
        own.sort(key=lambda w: (w.get_height(), w.get_position()[0]))
        arrows, days = sorted(own[:-1], key=lambda w: w.get_position()[0]), own[-1]
        for name, arrow in zip(("previous", "next"), arrows):
            _, x, y = arrow.get_origin()
            places[name] = [x + arrow.get_width() // 2, y + arrow.get_height() // 2]
        _, left, top = days.get_origin()
        blanks = (first.weekday() + 1) % 7 or 7
        for day in range(1, 32):
            line, column = divmod(blanks + day - 1, 7)
            places[f"day/{day}"] = [left + (2 * column + 1) * days.get_width() // 14,
                                    top + (2 * line + 1) * days.get_height() // 12]

    calendar.connect("day-selected", take)
    describers.append(describe)
    return row, entry.get_text


def check(field):
    box = Gtk.CheckButton(label=field["label"])
    return box, lambda: str(box.get_active()).lower()


def radio(field):
    row, buttons = Gtk.Box(orientation=int(link.form["labelsAbove"]), spacing=6), []
    for name in field["options"]:
        buttons.append(Gtk.RadioButton(label=name, group=buttons[0] if buttons else None))
        row.add(buttons[-1])
    return row, lambda: next(b.get_label() for b in buttons if b.get_active())


def drop_down(field):
    box = Gtk.ComboBoxText()
    for name in field["options"]:
        box.append_text(name)
    return box, lambda: box.get_active_text() or ""


def dependent(field):
    box, read = drop_down(field)
    parent = list(widgets.values())[-1]

    def load():
        box.remove_all()
        for name in field["optionsBy"][parent.get_active_text()]:
            box.append_text(name)

    parent.connect("changed", lambda _: GLib.timeout_add(link.DELAY, load))
    return box, read


def complete(entry, model, picked):
    completion = Gtk.EntryCompletion(model=model)
    completion.set_text_column(0)
    completion.connect("match-selected", lambda _, rows, row: GLib.idle_add(picked, rows[row][0]) and False)
    entry.set_completion(completion)


def search(field):
    box = Gtk.ComboBoxText.new_with_entry()
    for name in field["options"]:
        box.append(name, name)
    complete(box.get_child(), box.get_model(), lambda name: box.set_active_id(name) and False)
    return box, lambda: box.get_active_id() or ""


def suggest(field):
    entry, model, picked = Gtk.Entry(), Gtk.ListStore(str), [""]
    for name in field["options"]:
        model.append([name])
    complete(entry, model, picked.append)
    return entry, lambda: picked[-1] if picked[-1] == entry.get_text() else ""


makers = dict(text=text, mask=mask, spin=spin, date=date, check=check, radio=radio, list=drop_down, long=drop_down,
              dependent=dependent, search=search, suggest=suggest)
above = link.form["labelsAbove"]
for line, field in enumerate(link.form["fields"]):
    label = field["label"]
    widget, readers[label] = makers[field["kind"]](field)
    widgets[label] = widget
    widget.set_hexpand(True)
    if field["kind"] != "check":
        grid.attach(Gtk.Label(label=label, xalign=0), 0, 2 * line + (not above), 1, 1)
    grid.attach(widget, int(not above), 2 * line + 1, 1, 1)
save, status = Gtk.Button(label="Save"), Gtk.Label()
grid.attach(save, 0, 40, 1, 1)
grid.attach(status, 0, 41, 1, 1)


def values():
    return {label: read() for label, read in readers.items()}


def submit(_):
    link.post("/submit", values())
    status.set_text("Saved")


def describe_menu(menu, view):
    top = menu.get_toplevel().get_window()
    upper, margin = top.get_origin()[2], 30 if len(menu.get_children()) > 12 else 0
    view["places"]["list"] = spot(menu.get_toplevel())
    for item in menu.get_children():
        cell = item.get_child()
        name = cell.get_model()[cell.get_displayed_row()][0]
        _, left, y = item.get_window().get_origin()
        box = item.get_allocation()
        y += box.y + box.height // 2
        if upper + margin < y < upper + top.get_height() - margin:
            view["places"]["option/" + name] = [left + box.x + 30, y]
        if item is menu.get_selected_item():
            view["active"] = name


def describe_completions(tree, view):
    view["places"]["list"] = spot(tree)
    for row in tree.get_model():
        box = tree.get_cell_area(row.path, tree.get_column(0))
        if box.y >= 0 and box.y + box.height <= tree.get_allocated_height():
            view["places"]["option/" + row[0]] = spot(tree, 30, box.y + box.height // 2)
        if tree.get_selection().path_is_selected(row.path):
            view["active"] = row[0]


def publish():
    if not save.get_mapped():
        return True
    places = {"Save": spot(save)}
    view = {"places": places, "values": values()}
    focus = window.get_focus()
    for label, widget in widgets.items():
        places[label] = places[label + "/text"] = spot(widget)
        places[label + "/up"] = spot(widget, widget.get_allocated_width() - 14)
        for button in descendants(widget, Gtk.RadioButton):
            places[f"{label}/{button.get_label()}"] = spot(button)
        if focus and (focus is widget or focus.is_ancestor(widget)):
            view["focus"] = label
    for popup in filter(Gtk.Widget.get_mapped, Gtk.Window.list_toplevels()):
        for menu in descendants(popup, Gtk.Menu):
            describe_menu(menu, view)
        for tree in filter(Gtk.Widget.get_mapped, descendants(popup, Gtk.TreeView)):
            describe_completions(tree, view)
    for describe in describers:
        describe(view)
    return link.publish(view)


save.connect("clicked", submit)
window.show_all()
GLib.timeout_add(150, publish)
Gtk.main()
