package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

const (
	// maxCellClicks is how many clicks a cell's list may take: to select the row, to open the editor and to open its list.
	maxCellClicks = 3
	// maxOpenings is how often a list is opened while it is empty, or offers something else each time.
	maxOpenings = 4
	// briefWait is for what an application does by itself at once, if at all: to draw the rows that were scrolled
	// to, or to open a list for a field that can also be searched.
	briefWait = 300 * time.Millisecond
)

// dropDown is one use of a control that opens a panel.
type dropDown struct {
	*chooser
	step *bundles.Step
	// control is on the screen from before it was opened.
	control element
	value   choice.Value
	// opener is what was clicked to open it.
	opener element
}

// chosenAlready reports whether the control can be left alone. Text in a field need not have been picked.
func (d *dropDown) chosenAlready() bool {
	n := choice.Read(d.control.screen, d.control.index)
	typed := n.Role == backends.RoleTextbox && n.Is(backends.Editable) && n.Value != "" && !d.isDate()
	return !typed && !d.isOpen(d.control.screen) && !d.form.doubts(n.Ref) && Holds(&n, d.step, d.item.values)
}

func (d *dropDown) isDate() bool { return d.item.values.Type(*d.step.Choose) == bundles.Date }

func (d *dropDown) takesText() bool { return choice.TextField(d.control.screen, d.control.index) >= 0 }

// panel is what is open on a screen, or nil.
func (d *dropDown) panel(screen *target.Screen) *choice.Panel {
	if screen == nil {
		return nil
	}
	p := choice.Opened(d.control.screen, screen, *d.control.node())
	if p == nil || p.IsForm() {
		return nil
	}
	return p
}

func (d *dropDown) isOpen(screen *target.Screen) bool { return offers(d.panel(screen)) }

func offers(p *choice.Panel) bool { return p != nil && (len(p.Entries()) > 0 || p.SearchField() >= 0) }

// pick opens the control, clicks the value and waits for the panel to close. A list that depends on another may be
// filled only after it was opened, so one that lacks the value is opened again until it stays the same.
func (d *dropDown) pick(ctx context.Context) error {
	l := &listSearch{dropDown: d}
	for opening := 1; ; opening++ {
		p, err := d.open(ctx)
		if err != nil {
			return err
		}
		if p != nil && d.isDate() && p.Calendar() != nil {
			return (&calendarSearch{dropDown: d}).pick(ctx)
		}
		again, err := l.pick(ctx, p)
		if !again || opening == maxOpenings {
			return err
		}
		d.close(ctx)
	}
}

// open clicks the control, or the step's button for it. The panel is nil when nothing has opened.
func (d *dropDown) open(ctx context.Context) (*choice.Panel, error) {
	screen, err := d.view.look(ctx)
	if err != nil || d.isOpen(screen) {
		return d.panel(screen), err
	}
	if err := d.aim(ctx); err != nil {
		return nil, err
	}
	if d.control.node().Role == backends.RoleCell {
		return d.openCell(ctx)
	}
	if err := d.input.click(ctx, d.opener); err != nil {
		return nil, err
	}
	switch {
	case d.isDate():
		return d.await(ctx, SettleTime, func(p *choice.Panel) bool { return p != nil && p.Calendar() != nil }), nil
	case d.takesText() && d.step.Via == nil && !d.hasArrow():
		return d.panel(d.view.poll(ctx, briefWait, d.isOpen)), nil
	}
	return d.await(ctx, SettleTime, offers), nil
}

// hasArrow reports whether the middle of the control is its text, and only an arrow at its end opens it.
func (d *dropDown) hasArrow() bool {
	n := d.control.node()
	narrower := func(part backends.Node) bool { return part.Role == backends.RoleTextbox && part.Bounds != n.Bounds }
	dateField := n.Role == backends.RoleTextbox && d.isDate()
	return dateField || anyInside(d.control.screen, d.control.index, narrower)
}

// aim finds the spot that opens the control.
func (d *dropDown) aim(ctx context.Context) error {
	if d.step.Via != nil {
		return d.waiter.until(ctx, d.step, func(screen *target.Screen) (err error) {
			d.opener, err = d.finder.clickable(ctx, screen, d.step.Via)
			return err
		})
	}
	again := d.opener.screen != nil
	d.opener = d.control
	if again {
		var err error
		if d.opener, err = d.finder.find(ctx, d.step); err != nil {
			return err
		}
	}
	area := d.opener.area()
	switch {
	case d.opener.node().Role == backends.RoleCell:
		d.opener.point.X = area.X + area.W - min(area.H, area.W)/2
	case d.hasArrow():
		d.opener.point.X = area.X + area.W - area.H/3
	case d.opener.node().Role == backends.RoleGroup: // A container may be much wider than what it draws.
		d.opener.point.X = area.X + min(area.W/2, area.H)
	}
	return nil
}

// openCell clicks a cell until its list opens, and never so fast as to make a double click.
func (d *dropDown) openCell(ctx context.Context) (*choice.Panel, error) {
	for range maxCellClicks {
		if err := d.input.click(ctx, d.opener); err != nil {
			return nil, err
		}
		screen := d.view.poll(ctx, backends.SeparateClickTime, d.isOpen)
		if screen == nil || d.isOpen(screen) {
			return d.panel(screen), nil
		}
		if d.opener.findUnmoved(screen) < 0 {
			return nil, disturbed{Stopf(Moving, d.step.Into, "The grid changed while the cell was opened.")}
		}
	}
	return d.await(ctx, SettleTime, offers), nil
}

// await gives the panel once it passes a test, or else once it has stayed the same for a time. The time does not
// run while the application says that it is busy.
func (d *dropDown) await(ctx context.Context, quiet time.Duration, passes func(*choice.Panel) bool) *choice.Panel {
	var p *choice.Panel
	var entries choice.Entries
	since := time.Now()
	d.view.poll(ctx, d.waiter.timeout(d.step), func(screen *target.Screen) bool {
		p = d.panel(screen)
		now := entriesOf(p)
		if !now.Same(entries) || working(d.view.backend, screen, d.began) {
			since = time.Now()
		}
		entries = now
		if p != nil && p.InPopup() {
			d.view.invalidate() // A menu scrolls without a word from its tree.
		}
		return passes(p) || time.Since(since) >= quiet
	})
	return p
}

func entriesOf(p *choice.Panel) choice.Entries {
	if p == nil {
		return nil
	}
	return p.Entries()
}

// click clicks a part of the open panel, once it is in view and holds still. Locate gives -1 while it is not there.
func (d *dropDown) click(ctx context.Context, locate func(*choice.Panel) int) (element, error) {
	want := entryTarget(d.step)
	gone := Stopf(Moving, want, "The list changed while %q was being picked.", d.value.Text)
	var el element
	err := d.waiter.until(ctx, d.step, func(screen *target.Screen) (err error) {
		p := d.panel(screen)
		if p == nil || locate(p) < 0 {
			return gone
		}
		// A page may put the list of a dialog's control outside that dialog.
		control := choice.Find(screen, d.control.node())
		controlIsFree := control >= 0 && unblocked(screen, control, want) == nil
		if err := unblocked(screen, locate(p), want); err != nil && !controlIsFree {
			return err
		}
		el, err = d.finder.reachByClick(ctx, screen, locate(p), want)
		return err
	})
	if errors.Is(err, gone) {
		return el, disturbed{gone}
	}
	if err != nil {
		return el, err
	}
	return el, d.input.click(ctx, el)
}

// clickValue clicks the value, and waits until no entry lies there. A list may give it a new handle meanwhile.
func (d *dropDown) clickValue(ctx context.Context, locate func(*choice.Panel) int) error {
	clicked, err := d.click(ctx, locate)
	if err != nil {
		return err
	}
	const message = "The %s stays open, so it has not taken %q."
	stuck := Stopf(WrongValue, d.step.Into, message, describe(d.step.Into, d.item.values), d.value.Text)
	err = d.waiter.until(ctx, d.step, func(screen *target.Screen) error {
		there := func(e choice.Entry) bool {
			return screen.Nodes[e.Node].Role == clicked.node().Role && screen.Visible(e.Node).Contains(clicked.point)
		}
		if slices.ContainsFunc(entriesOf(d.panel(screen)), there) {
			return stuck
		}
		return nil
	})
	if errors.Is(err, stuck) {
		return disturbed{stuck}
	}
	return err
}

// close closes the panel if it is open, since it may hold the mouse. Whether that works is never the news.
func (d *dropDown) close(ctx context.Context) {
	closed := func(screen *target.Screen) bool { return !d.isOpen(screen) }
	screen, err := d.view.look(ctx)
	if err != nil || closed(screen) || d.input.press(ctx, d.control, backends.Escape) != nil {
		return
	}
	p := d.panel(d.view.poll(ctx, fieldSettleTime, closed))
	if !offers(p) || d.opener.screen == nil {
		return
	}
	if !p.Bounds.Contains(d.opener.point) && d.opener.findUnmoved(p.Screen) >= 0 {
		_ = d.input.click(ctx, d.opener)
		d.view.poll(ctx, fieldSettleTime, closed)
	}
}

// read reads the control, with what it shows as its value.
func (d *dropDown) read(ctx context.Context) (backends.Node, error) {
	was := d.control.node()
	switch was.Role {
	case backends.RoleCell: // An editor with text of its own may keep the choice until it is left.
		if editor, err := d.view.focused(ctx); err == nil && edits(&editor, was) {
			return editor, nil
		}
		return d.view.read(ctx, was.Ref, d.item.values)
	case backends.RoleTextbox, backends.RoleCombobox:
		if n, err := d.view.read(ctx, was.Ref, d.item.values); !errors.Is(err, backends.ErrGone) {
			return n, err
		}
	}
	screen, err := d.view.look(ctx)
	if err != nil {
		return backends.Node{}, err
	}
	return d.form.read(ctx, screen, &field{ref: was.Ref, step: *d.step, values: d.item.values})
}
