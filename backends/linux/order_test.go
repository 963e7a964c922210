//go:build linux

package linux_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
)

// The programs in testdata/order show one form, each in the real widgets of a toolkit.

func TestToolkits(t *testing.T) {
	t.Parallel()
	common := []part{
		{"fields", orderFields},
		{"choice", orderChoice},
		{"cover", cover},
		{"dialog", orderDialog},
		{"table", stockTable},
	}
	desktop := append(slices.Clip(common), part{"menu", orderMenu}, part{"twin", twin}, part{"modifier", modifiedClick})
	qt := append(slices.Clip(desktop), part{"date", dateField}, part{"cell widgets", cellWidgets},
		part{"inline editor", inlineEditor}, part{"held click", clickThenMove})
	paged := append(slices.Clip(desktop), part{"pages", pages})
	page, err := filepath.Abs("testdata/order/page.html")
	rig.Check(t, err)
	for name, toolkit := range map[string]struct {
		command []string
		parts   []part
	}{
		"Qt 5":      {[]string{python, "testdata/order/qt.py", "5"}, qt},
		"Qt 6":      {[]string{python, "testdata/order/qt.py", "6"}, qt},
		"GTK 3":     {[]string{python, "testdata/order/gtk.py", "3"}, paged},
		"GTK 4":     {[]string{"GSK_RENDERER=cairo", python, "testdata/order/gtk.py", "4"}, paged},
		"wxWidgets": {[]string{python, "testdata/order/widgets.py"}, desktop},
		"Swing":     {[]string{"java", "-XX:TieredStopAtLevel=1", "testdata/order/Order.java"}, desktop},
		"Chromium": {[]string{
			chromium.Program(t), "--no-sandbox", "--test-type", "--no-first-run", "--disable-gpu", "--enable-logging=stderr",
			"--password-store=basic",
			"--disable-background-networking", "--disable-component-update", "--window-size=600,600", "--app=file://" + page,
		}, common},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			launchSwitchedOn(t, "Order", toolkit.command...).parts(t, toolkit.parts...)
		})
	}
}

// The application gives its keys to a new dialog at once, so no read may say that the form is free.
func TestAWindowThatIsNotShownYetIsWaitedFor(t *testing.T) {
	t.Parallel()
	f := launchSwitchedOn(t, "Order", python, "testdata/order/gtk.py", "3")
	orderDialog(f)
	f.hasKeys("the button", func(n backends.Node) bool { return n.Name == "Ask" })
	conn, root := f.connect()
	const name = "_OPENBOX_PID"
	atom, err := xproto.InternAtom(conn, true, uint16(len(name)), name).Reply()
	rig.Check(t, err)
	pid, err := xproto.GetProperty(conn, false, root, atom.Atom, xproto.AtomCardinal, 0, 1).Reply()
	rig.Check(t, err)
	manager := int(xgb.Get32(pid.Value))
	rig.Check(t, syscall.Kill(manager, syscall.SIGSTOP))
	resume := func() { rig.Check(t, syscall.Kill(manager, syscall.SIGCONT)) }
	defer resume()
	f.send(backends.Text(" "))
	f.hear("shown=Question")

	brief, cancel := context.WithTimeout(f.ctx, 300*time.Millisecond)
	defer cancel()
	if s, err := f.Snapshot(brief, backends.Showing); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a read gives %+v, %v", s, err)
	}
	resume()
	if s := f.snapshot(); len(s.Windows) != 2 {
		t.Errorf("the windows are %+v", s.Windows)
	}
}

func TestARecordedKeyNamesTheDialogThatTookIt(t *testing.T) {
	t.Parallel()
	f := launchSwitchedOn(t, "Order", python, "testdata/order/gtk.py", "3")
	var titles []string
	f.record(func() {
		at := f.at(backends.RoleButton, "Ask")
		f.desk.Click(at.X, at.Y)
		f.hasKeys("the dialog's button", func(n backends.Node) bool { return n.Name == "Yes" })
		f.desk.Key("Return")
		f.hasKeys("the form's button", func(n backends.Node) bool { return n.Name == "Ask" })
		f.desk.Key("F9")
	}, func(e backends.Event) {
		if e.Kind == backends.KeyDown {
			titles = append(titles, e.Front.Title)
		}
	})
	if !slices.Equal(titles, []string{"Question", "Order"}) {
		t.Errorf("the keys went to %q", titles)
	}
}

// launchSwitchedOn starts a program on a desktop that has accessibility off, as --launch does, and attaches to it.
func launchSwitchedOn(t *testing.T, title string, words ...string) *form {
	d := rig.NewDesktop(t)
	b, err := linux.OpenEnv(t.Context(), d.Env())
	rig.Check(t, err)
	t.Cleanup(func() { b.Close() })
	cmd := d.Command("env", words...)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "QT_LINUX") })
	cmd.Env = b.LaunchEnv(append(cmd.Env, "NO_AT_BRIDGE=1", "GTK_A11Y=none", "AT_SPI_BUS_ADDRESS="+d.AccessibilityBus))
	f := &form{Backend: b, t: t, ctx: rig.Context(t), desk: d, process: d.StartCommand(cmd)}
	rig.Eventually(t, "the window to be attached", func() bool {
		f.window = f.deskAt(backends.Point{}).Front
		return strings.Contains(f.window.Title, title) && f.Attach(f.ctx, f.window.ID) == nil
	})
	return f
}

func orderChoice(f *form) {
	box := f.first(backends.RoleCombobox)
	if box.Value != "Small" {
		f.t.Fatalf("the combo box is %+v", box)
	}
	f.send(backends.Click{At: box.Bounds.Center()})
	f.clickAtRest(backends.RoleOption, "Large")
	f.hear("Size=Large")
	f.shows(box, "Large")
	f.gone(backends.RoleOption, "Medium")
}

// cover has a button lie over a smaller one in the same window.
func cover(f *form) {
	under := f.at(backends.RoleButton, "Go")
	f.clickAtRest(backends.RoleButton, "Notify")
	undo := f.find(backends.RoleButton, "Undo")
	f.rest()
	if got := f.deskAt(under).Cover; got != undo.Ref {
		f.t.Fatalf("the cover is %q, and not %+v", got, undo)
	}
	var took backends.Ref
	f.record(func() {
		f.desk.Click(under.X, under.Y)
		f.hear("pressed=Undo")
	}, func(e backends.Event) { took = cmp.Or(took, e.Target) })
	if took != undo.Ref {
		f.t.Errorf("the press is said to go to %q", took)
	}
	f.gone(backends.RoleButton, "Undo")
	f.clickAtRest(backends.RoleButton, "Go")
	f.hear("pressed=Go")
}

func orderDialog(f *form) {
	f.clickAtRest(backends.RoleButton, "Ask")
	if question := f.find(backends.RoleDialog, "Question"); !question.Is(backends.Modal) {
		f.t.Errorf("the dialog is %+v", question)
	}
	f.clickAtRest(backends.RoleButton, "Yes")
	f.hear("pressed=Yes")
	f.gone(backends.RoleDialog, "Question")
}

func orderMenu(f *form) {
	f.gone(backends.RoleMenuItem, "Count")
	f.clickAtRest(backends.RoleMenuItem, "Tools")
	f.clickAtRest(backends.RoleMenuItem, "Count")
	f.hear("pressed=Count")
	f.gone(backends.RoleMenuItem, "Count")
}

// stockTable has 300 columns in Qt and GTK 3.
func stockTable(f *form) {
	header := f.find(backends.RoleHeader, "Title")
	if first := f.find(backends.RoleHeader, "Code"); first.Index != 0 {
		f.t.Errorf("the first header is %+v", first)
	}
	s := f.snapshot()
	table := s.Nodes[s.Nodes[s.Find(header.Ref)].Parent]
	titles := f.column(table.Ref)
	last := table.Rows - 1
	if header.Index != 1 || last < 39 || len(titles) != table.Rows || titles[last] != fmt.Sprint("Title ", last) {
		f.t.Fatalf("%+v has the header %+v and the column %q", table, header, titles)
	}
	for _, index := range []int{last, 0} {
		rig.Check(f.t, f.Reveal(f.ctx, table.Ref, index))
		f.clickAtRest(backends.RoleCell, titles[index])
		f.hear(fmt.Sprintf("Stock=[%d]", index))
		cell := f.find(backends.RoleCell, titles[index])
		if row := f.snapshot().Nodes[cell.Parent]; row.Index != index || cell.Index != 1 ||
			f.read(cell.Ref).Name != cell.Name {
			f.t.Errorf("%+v is in %+v", cell, row)
		}
	}
}

// pages checks that a page that has been left is no longer read, although GTK 4 gives it its place still.
func pages(f *form) {
	f.clickAtRest(backends.RoleTab, "Post")
	f.gone(backends.RoleButton, "Check Goods")
	f.clickAtRest(backends.RoleButton, "Check Post")
	f.hear("pressed=Check Post")
}

func modifiedClick(f *form) {
	f.clickAtRest(backends.RoleCell, "Code 1")
	f.hear("Stock=[1]")
	f.send(backends.Click{At: f.at(backends.RoleCell, "Code 2"), Mods: backends.Ctrl})
	f.hear("Stock=[1, 2]")
	f.click(backends.RoleCell, "Code 3")
	f.hear("Stock=[3]")
}

// twin opens a second window with the first one's title, and closes it as a person and as a run do.
func twin(f *form) {
	open := func() backends.Node {
		f.clickAtRest(backends.RoleButton, "Twin")
		other := f.find(backends.RoleButton, "Other")
		if other.Window == f.window.ID || f.find(backends.RoleButton, "Twin").Window != f.window.ID {
			f.t.Fatalf("the windows are mixed up: %+v", other)
		}
		f.clickAtRest(backends.RoleButton, "Other")
		f.hear("pressed=Other")
		return other
	}
	other := open()
	var closed backends.WindowID
	keys := f.record(func() {
		f.desk.Key("alt+F4")
		f.hear("closed=twin")
	}, func(e backends.Event) { closed = cmp.Or(closed, e.Window) })
	if closed != other.Window || keys != "" {
		f.t.Errorf("the recording has the window %v closed, and the keys %q", closed, keys)
	}
	f.gone(backends.RoleButton, "Other")
	f.send(backends.CloseWindow{Window: open().Window})
	f.hear("closed=twin")
	f.gone(backends.RoleButton, "Other")
}

// clickThenMove moves the pointer off a button while the click on it is held. Qt would take that for a change of mind.
func clickThenMove(f *form) {
	at := f.at(backends.RoleButton, "Go")
	moved := make(chan struct{})
	f.record(func() {
		f.desk.Click(at.X, at.Y)
		f.desk.Xdotool("mousemove_relative", "0", "200")
		close(moved)
		f.hear("pressed=Go")
	}, func(e backends.Event) {
		if e.Held {
			<-moved
		}
	})
}

func orderFields(f *form) {
	f.find(backends.RoleButton, "Notify")
	f.rest()
	for _, entry := range [][2]string{{"Name", "Zoë"}, {"Amount", "42"}} {
		name, text := entry[0], entry[1]
		field := f.find(backends.RoleTextbox, name)
		window, _ := f.snapshot().Window(f.window.ID)
		if !field.Is(backends.Editable) || field.Bounds.Intersect(window.Bounds) != field.Bounds {
			f.t.Fatalf("in %+v the field is %+v", window.Bounds, field)
		}
		f.overtype(field, text)
		f.hear(name + "=" + text)
		f.shows(field, text)
		f.agrees(f.find(backends.RoleTextbox, name))
	}
	f.overtype(f.find(backends.RoleTextbox, "PIN"), "s3cret")
	f.hear("PIN=s3cret")
	if pin := f.find(backends.RoleTextbox, "PIN"); !pin.Is(backends.Secret) || pin.Value != "" {
		f.t.Errorf("the password field is %+v", pin)
	}
	if f.find(backends.RoleButton, "Go").Is(backends.Disabled) ||
		!f.find(backends.RoleButton, "Stop").Is(backends.Disabled) {
		f.t.Error("Go is disabled, or Stop is not")
	}
	box := f.find(backends.RoleCheckbox, "Urgent")
	f.send(backends.Click{At: backends.Point{X: box.Bounds.X + 10, Y: box.Bounds.Center().Y}})
	f.hear("Urgent=on")
	f.holds(box, "be checked", func(n backends.Node) bool { return n.Is(backends.Checked) })
}

func dateField(f *form) {
	due := f.find(backends.RoleTextbox, "Due")
	if !due.Is(backends.Editable) || due.Value != "2030-01-02" {
		f.t.Errorf("the date field is %+v", due)
	}
}

// cellWidgets finds fields that were in their cells before Attach, when no event told of them.
func cellWidgets(f *form) {
	var remarks []backends.Node
	s := f.snapshot()
	for _, n := range s.Nodes {
		if n.Role == backends.RoleTextbox && s.Nodes[n.Parent].Role == backends.RoleCell {
			remarks = append(remarks, n)
		}
	}
	if len(remarks) != 2 {
		f.t.Fatalf("the cells hold %+v", remarks)
	}
	if cell, row := f.cellAround(remarks[1]); cell.Index != 1 || row.Index != 1 {
		f.t.Errorf("the second field is in %+v of %+v", cell, row)
	}
	f.overtype(remarks[1], "Fragile")
	f.hear("Remark 1=Fragile")
	f.shows(remarks[1], "Fragile")
}

// inlineEditor also checks that of two lists with a current item, only the one with the keys has the focus.
func inlineEditor(f *form) {
	for _, name := range []string{"Part 1", "Depot"} {
		f.click(backends.RoleCell, name)
		f.hasKeys("the clicked cell", func(n backends.Node) bool { return n.Name == name })
	}
	f.send(backends.Chord{Key: "f2"})
	editor := f.hasKeys("the editor", func(n backends.Node) bool { return n.Role == backends.RoleTextbox })
	if cell, _ := f.cellAround(editor); cell.Name != "Depot" || editor.Value != "Depot" {
		f.t.Errorf("%+v is in %+v", editor, cell)
	}
	f.send(backends.Text("Yard"))
	f.shows(editor, "Yard")
	f.send(backends.Chord{Key: backends.Enter})
	f.hear("Place=Yard")
	f.hasKeys("the edited cell", func(n backends.Node) bool { return n.Name == "Yard" })
}
