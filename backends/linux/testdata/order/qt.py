"""The order form in Qt 5 or 6, with the widgets that Qt lists as nobody's children."""
import importlib
import sys

QtCore, W = (importlib.import_module(f"PyQt{sys.argv[1]}.{module}") for module in ("QtCore", "QtWidgets"))
app = W.QApplication(["order"])


def log(key, value):
    print(key, value, sep="=", flush=True)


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
    dialog.setLayout(row(button("Yes", dialog.accept)))
    dialog.show()


def notify():
    undo.setGeometry(go.geometry().adjusted(-4, -4, 4, 4))
    undo.show()
    undo.raise_()


class Stock(QtCore.QAbstractTableModel):
    def rowCount(self, parent):
        return 500

    def columnCount(self, parent):
        return 300

    def headerData(self, section, orientation, role):
        if role == 0 and orientation == QtCore.Qt.Orientation.Horizontal:
            return ("Code", "Title")[section] if section < 2 else f"Week {section}"

    def data(self, index, role):
        if role == 0:
            return f"{self.headerData(index.column(), QtCore.Qt.Orientation.Horizontal, 0)} {index.row()}"


window = W.QMainWindow(windowTitle="Order")
window.setCentralWidget(W.QWidget())
window.menuBar().addMenu("Tools").addAction("Count", lambda: log("pressed", "Count"))
twin = W.QWidget(windowTitle="Order")
twin.setLayout(row(button("Other")))
twin.closeEvent = lambda event: log("closed", "twin")

size = W.QComboBox()
size.addItems(["Small", "Medium", "Large"])
size.currentTextChanged.connect(lambda text: log("Size", text))
go, stop = button("Go"), button("Stop")
stop.setEnabled(False)
stock = W.QTableView(selectionBehavior=W.QTableView.SelectionBehavior.SelectRows)
stock.setModel(Stock(stock))
stock.selectionModel().selectionChanged.connect(
    lambda: log("Stock", sorted(index.row() for index in stock.selectionModel().selectedRows())))

lines = W.QTableWidget(2, 2, maximumHeight=100)
lines.setHorizontalHeaderLabels(["Part", "Remark"])
for i in range(2):
    lines.setItem(i, 0, W.QTableWidgetItem(f"Part {i}"))
    lines.setCellWidget(i, 1, entry(f"Remark {i}"))
lines.setCurrentCell(0, 0)
lines.itemChanged.connect(lambda item: log("Part", item.text()))
places = W.QListWidget(maximumHeight=100)
places.addItems(["Shop", "Depot"])
places.setCurrentRow(0)
places.item(1).setFlags(places.item(1).flags() | QtCore.Qt.ItemFlag.ItemIsEditable)
places.itemChanged.connect(lambda item: log("Place", item.text()))

form = W.QFormLayout(window.centralWidget())
form.addRow("Name", entry("Name"))
form.addRow("PIN", entry("PIN", echoMode=W.QLineEdit.EchoMode.Password))
form.addRow("Amount", W.QSpinBox(maximum=999, valueChanged=lambda value: log("Amount", value)))
form.addRow("Size", size)
form.addRow("Due", W.QDateEdit(QtCore.QDate(2030, 1, 2), displayFormat="yyyy-MM-dd"))
form.addRow(W.QCheckBox("Urgent", toggled=lambda on: log("Urgent", "on" if on else "")))
form.addRow(row(go, stop, button("Ask", ask), button("Twin", twin.show), button("Notify", notify)))
form.addRow(stock)
form.addRow(row(lines, places))
undo = button("Undo", lambda: undo.hide())
undo.setParent(window.centralWidget())
undo.hide()
window.resize(600, 620)
window.show()
app.exec()
