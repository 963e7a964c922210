package backendtest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// Form names the parts of an application that has a list of records and a form for one.
type Form struct {
	// The first table has Rows rows, more than fit its view, and Header over its first column.
	Header string
	Rows   int
	// Menu holds Item, which opens a modal dialog that the button Dismiss closes.
	Menu, Item, Dismiss string
	// Open is the button that opens the form of the selected record. The form has a checkbox, a combobox
	// that offers Option, and a text box for Core.
	Open, Option string
	// Quit ends the application.
	Quit func()
}

// Checks is the whole contract for a backend with a tree, Core included.
func (f Form) Checks() []Check {
	return slices.Concat([]Check{
		{"brings the list to the front", (*Subject).activates},
		{"reads a menu and a dialog", f.dialog},
		{"reads and reveals rows out of view", f.rows},
		{"reads a checkbox and a list of choices", f.fields},
	}, Core, []Check{{"notices the application's end", f.closes}})
}

func has(state backends.State, what string) func(*backends.Node) error {
	return func(n *backends.Node) error { return unless(n.Is(state), "the %s is not %s", n.Role, what) }
}

func (f Form) dialog(s *Subject, ctx context.Context) error {
	for _, name := range []string{f.Menu, f.Item} {
		if _, err := s.click(ctx, backends.RoleMenuItem, name); err != nil {
			return err
		}
	}
	snapshot, i, err := s.find(ctx, "modal dialog", func(n *backends.Node) bool {
		return n.Role == backends.RoleDialog && n.Is(backends.Modal)
	})
	if err != nil {
		return err
	}
	button, err := s.click(ctx, backends.RoleButton, f.Dismiss)
	inside := snapshot.Inside(snapshot.Find(button.Ref), i)
	if err := errors.Join(err, unless(inside, "the dialog's button is not inside it")); err != nil {
		return err
	}
	return eventually(ctx, func() error {
		_, err := s.Read(ctx, button.Ref)
		return unless(errors.Is(err, backends.ErrGone), "for the button of a closed dialog, Read gives %v", err)
	})
}

func (f Form) rows(s *Subject, ctx context.Context) error {
	snapshot, i, err := s.find(ctx, "column header", func(n *backends.Node) bool {
		return n.Role == backends.RoleHeader && n.Name == f.Header && n.Index == 0
	})
	if err != nil {
		return err
	}
	table := snapshot.Nodes[snapshot.Nodes[i].Parent]
	cells, err := s.Column(ctx, table.Ref, 0)
	if err != nil || table.Role != backends.RoleTable || table.Rows != f.Rows || len(cells) != f.Rows {
		return errors.Join(err,
			fmt.Errorf("the %s has %d rows and its column %d, not %d", table.Role, table.Rows, len(cells), f.Rows))
	}
	for _, n := range snapshot.Nodes {
		if n.Role == backends.RoleCell && n.Index == 0 {
			if row := snapshot.Nodes[n.Parent]; row.Role != backends.RoleRow || row.Index >= f.Rows-1 ||
				cells[row.Index] != n.Name {
				return fmt.Errorf("the cell %q is in the %s numbered %d", n.Name, row.Role, row.Index)
			}
		}
	}
	last := f.Rows - 1
	if err := s.Reveal(ctx, table.Ref, last); err != nil {
		return err
	}
	if _, err := s.click(ctx, backends.RoleCell, cells[last]); err != nil {
		return err
	}
	_, _, err = s.find(ctx, "selected last row", func(n *backends.Node) bool {
		return n.Role == backends.RoleRow && n.Index == last && n.Is(backends.Selected)
	})
	return err
}

func (f Form) fields(s *Subject, ctx context.Context) error {
	if _, err := s.click(ctx, backends.RoleButton, f.Open); err != nil {
		return err
	}
	box, err := s.click(ctx, backends.RoleCheckbox, "")
	if err != nil {
		return err
	}
	err = errors.Join(
		unless(!box.Is(backends.Checked), "the checkbox is ticked from the start"),
		s.await(ctx, box.Ref, has(backends.Checked, "ticked")),
	)
	if err != nil {
		return err
	}
	list, err := s.click(ctx, backends.RoleCombobox, "")
	if err != nil {
		return err
	}
	if _, err := s.click(ctx, backends.RoleOption, f.Option); err != nil {
		return err
	}
	// A run takes the options' going for the sign that the application has the choice.
	if err := eventually(ctx, func() error {
		snapshot, err := s.snapshot(ctx)
		if err != nil {
			return err
		}
		return unless(
			!slices.ContainsFunc(snapshot.Nodes, func(n backends.Node) bool { return n.Role == backends.RoleOption }),
			"a closed list still has options",
		)
	}); err != nil {
		return err
	}
	return s.await(ctx, list.Ref, func(n *backends.Node) error {
		return unless(n.Value == f.Option && !n.Is(backends.Expanded),
			"the list shows %q with the states %b, not %q and closed", n.Value, n.State, f.Option)
	})
}

func (f Form) closes(s *Subject, ctx context.Context) error {
	f.Quit()
	return eventually(ctx, func() error {
		_, err := s.Snapshot(ctx, backends.Showing)
		return unless(errors.Is(err, backends.ErrClosed), "after the application's end, Snapshot gives %v", err)
	})
}
