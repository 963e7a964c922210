"""A Qt form whose controls take input in awkward ways. It prints what it would save."""
import os

os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"
from PyQt5 import QtCore, QtGui, QtWidgets as W

app = W.QApplication(["awkward"])
events = []


class Commands(QtCore.QObject):
    """Takes Ctrl+A for a command of the application's own."""

    def eventFilter(self, _target, event):
        if event.type() == event.KeyPress and event.matches(QtGui.QKeySequence.SelectAll):
            events.append("command")
            return True
        return False


class Flag(W.QWidget):
    """A switch that is only drawn."""

    raised = False

    def paintEvent(self, _event):
        painter = QtGui.QPainter(self)
        painter.fillRect(self.rect(), QtCore.Qt.white)
        painter.setBrush(QtCore.Qt.red if self.raised else QtCore.Qt.darkGray)
        painter.drawPolygon(QtCore.QPoint(12, 4), QtCore.QPoint(32, 12), QtCore.QPoint(12, 24))

    def mousePressEvent(self, event):
        if event.x() < 40:
            self.raised = not self.raised
            self.update()


distance = W.QSpinBox(maximum=999, suffix=" km")
distance.setFixedWidth(72)
fare = W.QDoubleSpinBox(maximum=9999, suffix=" €")
fare.setLocale(QtCore.QLocale(QtCore.QLocale.German))
phone = W.QLineEdit(inputMask="999-9999")
note = W.QTextEdit()
flag = Flag()
flag.setFixedHeight(28)
paid = W.QCheckBox("Paid")
terms = W.QLabel('<a href="terms">Terms</a> apply to each journey that is claimed on this form')
save = W.QPushButton("Save")


def reset():
    distance.setValue(5)
    fare.setValue(0)
    phone.setText("1112222")
    note.setHtml("<p>Dear <b>colleague</b>,</p><p></p><ul><li>first</li><li>second</li></ul>")
    flag.raised = False
    flag.update()
    paid.setChecked(False)
    events.clear()


def show_terms():
    dialog = W.QDialog(window, windowTitle="Terms")
    W.QVBoxLayout(dialog).addWidget(W.QLabel("Claims are checked."))
    dialog.exec()
    events.append("terms")


def saved():
    held = "ctrl" if app.keyboardModifiers() & QtCore.Qt.ControlModifier else "plain"
    values = distance.value(), fare.value(), phone.text(), repr(note.toPlainText()), flag.raised, paid.isChecked()
    print("saved", *values, *events, held, flush=True)
    reset()


window = W.QWidget(windowTitle="Journeys", minimumWidth=520)
form = W.QFormLayout(window)
for label, widget in ("Distance", distance), ("Fare", fare), ("Phone", phone), ("Note", note):
    form.addRow(label, widget)
for widget in flag, paid, terms, save:
    form.addRow(widget)
terms.linkActivated.connect(show_terms)
save.clicked.connect(saved)
commands = Commands()
app.installEventFilter(commands)
reset()
save.setFocus()
window.show()
app.exec()
