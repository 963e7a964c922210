"""The order form in wxWidgets."""
import wx
import wx.dataview

app = wx.App()
window = wx.Frame(None, title="Order", size=(600, 560))
panel = wx.Panel(window)


def log(key, value):
    print(key, value, sep="=", flush=True)


def button(name, action=None, parent=panel):
    widget = wx.Button(parent, label=name)
    widget.Bind(wx.EVT_BUTTON, lambda _: (log("pressed", name), action and action()))
    return widget


def row(*widgets):
    box = wx.BoxSizer()
    for widget in widgets:
        box.Add(widget, int(not isinstance(widget, wx.StaticText)), wx.ALL | wx.ALIGN_CENTER_VERTICAL, 3)
    return box


def labelled(name, kind, event=wx.EVT_TEXT, **properties):
    label, widget = wx.StaticText(panel, label=name, size=(70, -1)), kind(panel, **properties)
    widget.Bind(event, lambda change: log(name, change.GetString()))
    if kind is wx.Choice:
        widget.SetSelection(0)
    return row(label, widget)


def ask():
    with wx.Dialog(window, title="Question", size=(200, 100)) as dialog:
        button("Yes", lambda: dialog.EndModal(0), dialog)
        dialog.ShowModal()


def open_twin():
    twin = wx.Frame(None, title="Order", size=(200, 100))
    button("Other", parent=twin)
    twin.Bind(wx.EVT_CLOSE, lambda event: (log("closed", "twin"), event.Skip()))
    twin.Show()


def notify():
    undo.SetRect(go.GetRect().Inflate(3))
    undo.Show()


tools, bar = wx.Menu(), wx.MenuBar()
window.Bind(wx.EVT_MENU, lambda _: log("pressed", "Count"), tools.Append(wx.ID_ANY, "Count"))
bar.Append(tools, "Tools")
window.SetMenuBar(bar)
page = wx.BoxSizer(wx.VERTICAL)
page.Add(labelled("Name", wx.TextCtrl), 0, wx.EXPAND)
page.Add(labelled("PIN", wx.TextCtrl, style=wx.TE_PASSWORD), 0, wx.EXPAND)
page.Add(labelled("Amount", wx.SpinCtrl, max=999), 0, wx.EXPAND)
page.Add(labelled("Size", wx.Choice, wx.EVT_CHOICE, choices=["Small", "Medium", "Large"]), 0, wx.EXPAND)
urgent = wx.CheckBox(panel, label="Urgent")
urgent.Bind(wx.EVT_CHECKBOX, lambda _: log("Urgent", "on" if urgent.GetValue() else ""))
page.Add(urgent)
go, stop = button("Go"), button("Stop")
stop.Disable()
page.Add(row(go, stop, button("Ask", ask), button("Twin", open_twin), button("Notify", notify)), 0, wx.EXPAND)
stock = wx.dataview.DataViewListCtrl(panel, style=wx.dataview.DV_MULTIPLE)
for title in ("Code", "Title"):
    stock.AppendTextColumn(title, width=120)
for i in range(500):
    stock.AppendItem([f"Code {i}", f"Title {i}"])
stock.Bind(wx.dataview.EVT_DATAVIEW_SELECTION_CHANGED,
           lambda _: log("Stock", [stock.ItemToRow(item) for item in stock.GetSelections()]))
page.Add(stock, 1, wx.EXPAND)
undo = button("Undo", lambda: undo.Hide())
undo.Hide()
panel.SetSizer(page)
window.Show()
app.MainLoop()
