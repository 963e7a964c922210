"""Shows a generated form in Qt 5."""
from PyQt5 import QtCore, QtWidgets as W

import link

app = W.QApplication(["dispatch"])
window = W.QWidget(windowTitle="Dispatch", minimumWidth=460)
layout = W.QFormLayout(window)
if link.form["labelsAbove"]:
    layout.setRowWrapPolicy(W.QFormLayout.WrapAllRows)
widgets, readers, lists = {}, {}, []


def text(field):
    edit = W.QLineEdit()
    return edit, edit.text


def mask(field):
    edit = W.QLineEdit(inputMask="999-999;_")
    return edit, edit.text


def spin(field):
    box = W.QSpinBox(minimum=1, maximum=999)
    return box, lambda: str(box.value())


def date(field):
    edit = W.QDateEdit(QtCore.QDate(2027, 3, 1), calendarPopup=True, displayFormat="dd.MM.yyyy")
    return edit, lambda: edit.date().toString("yyyy-MM-dd")


def check(field):
    box = W.QCheckBox(field["label"])
    return box, lambda: str(box.isChecked()).lower()


def radio(field):
    group = W.QWidget()
    row = W.QVBoxLayout(group) if link.form["labelsAbove"] else W.QHBoxLayout(group)
    row.setContentsMargins(0, 0, 0, 0)
    buttons = [W.QRadioButton(name) for name in field["options"]]
    for button in buttons:
        row.addWidget(button)
    buttons[0].setChecked(True)
    return group, lambda: next(b.text() for b in buttons if b.isChecked())


def drop_down(field):
    box = W.QComboBox(styleSheet="combobox-popup: 0")
    box.addItems(field["options"])
    lists.append(box.view())
    return box, box.currentText


def dependent(field):
    box, read = drop_down(field)
    parent = list(widgets.values())[-1]

    def load():
        box.clear()
        box.addItems(field["optionsBy"][parent.currentText()])

    load()
    parent.currentIndexChanged.connect(lambda _: QtCore.QTimer.singleShot(link.DELAY, load))
    return box, read


def lazy(field):
    box, read = drop_down({"options": field["options"][:link.PAGE]})
    bar = box.view().verticalScrollBar()

    def load():
        if bar.value() == bar.maximum():
            box.addItems(field["options"][box.count():box.count() + link.PAGE])

    bar.valueChanged.connect(lambda _: QtCore.QTimer.singleShot(link.DELAY // 2, load))
    return box, read


def search(field):
    box, _ = drop_down(field)
    box.setEditable(True)
    box.setInsertPolicy(W.QComboBox.NoInsert)
    box.setCurrentIndex(-1)
    box.completer().setCompletionMode(W.QCompleter.PopupCompletion)
    box.completer().setFilterMode(QtCore.Qt.MatchContains)
    lists.append(box.completer().popup())
    return box, lambda: box.itemText(box.currentIndex())


def suggest(field):
    edit, picked = W.QLineEdit(), [""]
    completer = W.QCompleter(field["options"], edit)
    edit.setCompleter(completer)
    edit.textEdited.connect(lambda _: picked.append(""))
    completer.activated[str].connect(picked.append)
    lists.append(completer.popup())
    return edit, lambda: picked[-1]


makers = dict(text=text, mask=mask, spin=spin, date=date, check=check, radio=radio, list=drop_down, long=drop_down,
              dependent=dependent, lazy=lazy, search=search, suggest=suggest)
for field in link.form["fields"]:
    label = field["label"]
    widget, readers[label] = makers[field["kind"]](field)
    widgets[label] = widget
    layout.addRow("" if field["kind"] == "check" else label, widget)
save, status = W.QPushButton("Save"), W.QLabel()
layout.addRow(save)
layout.addRow(status)


def values():
    return {label: read() for label, read in readers.items()}


def submit():
    link.post("/submit", values())
    status.setText("Saved")


def spot(widget, x=None, y=None):
    point = widget.mapToGlobal(QtCore.QPoint(x or min(widget.width() // 2, 30), y or widget.height() // 2))
    return [point.x(), point.y()]


def cells(view):
    """Yields each cell of a list or table that is wholly in view, with its place."""
    model, port = view.model(), view.viewport()
    for row in range(model.rowCount()):
        for column in range(7 if isinstance(view, W.QTableView) else 1):
            cell = model.index(row, column)
            box = view.visualRect(cell)
            if box.isValid() and box.top() >= 0 and box.bottom() <= port.height():
                yield cell, spot(port, box.left() + min(box.width() // 2, 40), box.center().y())


def describe_calendar(calendar, view):
    view["month"] = f"{calendar.yearShown()}-{calendar.monthShown():02}"
    view["places"]["previous"] = spot(calendar.findChild(W.QToolButton, "qt_calendar_prevmonth"))
    view["places"]["next"] = spot(calendar.findChild(W.QToolButton, "qt_calendar_nextmonth"))
    day = 1
    for cell, place in cells(calendar.findChild(W.QTableView)):
        if cell.data() == day:
            view["places"][f"day/{day}"] = place
            day += 1


def publish():
    places = {"Save": spot(save)}
    view = {"places": places, "values": values()}
    for label, widget in widgets.items():
        places[label] = places[label + "/text"] = spot(widget)
        places[label + "/open"] = spot(widget, widget.width() - 8)
        places[label + "/up"] = spot(widget, widget.width() - 8, widget.height() // 4)
        for button in widget.findChildren(W.QRadioButton):
            places[f"{label}/{button.text()}"] = spot(button)
        if widget.isAncestorOf(app.focusWidget()):
            view["focus"] = label
        if isinstance(widget, W.QDateEdit) and widget.calendarWidget().isVisible():
            describe_calendar(widget.calendarWidget(), view)
    for shown in filter(W.QWidget.isVisible, lists):
        places["list"] = spot(shown)
        places.update(("option/" + cell.data(), place) for cell, place in cells(shown))
        view["active"] = shown.currentIndex().data()
    if not link.publish(view):
        timer.stop()


save.clicked.connect(submit)
timer = QtCore.QTimer(interval=150, timeout=publish)
timer.start()
window.show()
app.exec()
