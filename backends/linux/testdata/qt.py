"""The form of gtk.py in Qt 5, as far as both toolkits are tested alike."""
import argparse

from PyQt5 import QtCore, QtWidgets as W

parser = argparse.ArgumentParser()
parser.add_argument("--rows", type=int, default=500)
options = parser.parse_args()
app = W.QApplication(["form"])
window = W.QMainWindow(windowTitle="Form")


def log(key, value):
    print(key, str(value).replace("\n", "\\n"), sep="=", flush=True)


def button(name, action=None):
    return W.QPushButton(name, clicked=lambda: (log("pressed", name), action and action()))


def entry(name, **properties):
    return W.QLineEdit(textChanged=lambda text: log(name, text), **properties)


def row(*widgets):
    box = W.QHBoxLayout()
    for widget in widgets:
        box.addWidget(widget)
    return box


def ask():
    dialog = W.QDialog(window, windowTitle="Question", modal=True, minimumWidth=200)
    dialog.setAttribute(QtCore.Qt.WA_DeleteOnClose)
    dialog.setLayout(row(button("Yes", dialog.accept)))
    dialog.show()


def edit():
    for i in (1, table.rowCount() - 1):
        table.item(i, 1).setText("Edited")


def reverse():
    rows = [[table.item(i, j).text() for j in range(2)] for i in range(table.rowCount())]
    for i, texts in enumerate(reversed(rows)):
        for j, text in enumerate(texts):
            table.item(i, j).setText(text)


tools = window.menuBar().addMenu("Tools")
tools.addAction("Count", lambda: log("pressed", "Count"))
tools.addMenu("More").addAction("Deep", lambda: log("pressed", "Deep"))

name, city, note = entry("Name"), entry("City"), W.QPlainTextEdit(maximumHeight=50)
note.textChanged.connect(lambda: log("Note", note.toPlainText()))
city.setCompleter(W.QCompleter(["Paris", "Parma", "Rome"]))
size = W.QComboBox()
size.addItems(["Small", "Medium", "Large"])
size.currentTextChanged.connect(lambda text: log("Size", text))
go, stop = button("Go"), button("Stop")
go.setShortcut("Ctrl+G")
stop.setEnabled(False)

table = W.QTableWidget(options.rows, 2, selectionBehavior=W.QTableWidget.SelectRows, editTriggers=W.QTableWidget.NoEditTriggers)
table.setHorizontalHeaderLabels(["Code", "Name"])
for i in range(options.rows):
    for j, title in enumerate(("Code", "Name")):
        table.setItem(i, j, W.QTableWidgetItem(f"{title} {i}"))
table.itemSelectionChanged.connect(lambda: log("List", table.currentRow()))
table.cellDoubleClicked.connect(lambda i, _: log("opened", i))
context = W.QMenu(table)
context.addAction("Archive", lambda: log("pressed", "Archive"))
table.setContextMenuPolicy(QtCore.Qt.CustomContextMenu)
table.customContextMenuRequested.connect(lambda at: context.popup(table.viewport().mapToGlobal(at)))

form = W.QFormLayout()
for label, widget in (("Name", name), ("PIN", entry("PIN", echoMode=W.QLineEdit.Password)), ("Note", note), ("Size", size), ("City", city)):
    form.addRow(label, widget)
form.addRow(W.QCheckBox("Urgent", toggled=lambda on: log("Urgent", "on" if on else "")))
form.addRow(row(go, stop, button("Ask", ask), button("Edit", edit), button("Reverse", reverse), button("Remove", lambda: table.removeRow(0))))
form.addRow(table)
# An empty tree, and a pane that shows Qt's warnings, as DB Browser for SQLite has.
warnings = W.QPlainTextEdit(readOnly=True, maximumHeight=40)
QtCore.qInstallMessageHandler(lambda kind, where, text: warnings.appendPlainText(text))
form.addRow(row(W.QTreeWidget(columnCount=2, maximumHeight=40), warnings))
window.setCentralWidget(W.QWidget())
window.centralWidget().setLayout(form)
window.resize(560, 620)
window.show()
app.exec()
