package driver_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/test/rig/driving"
	"github.com/reprise/reprise/test/rig/sketch"
)

// dropDown is a form whose list shows the option that the pointer was last on, picked or not.
type dropDown struct {
	sketch.Backend
	// lost is how many clicks on an option only highlight it, and slow how long the next takes to arrive.
	lost int
	slow time.Duration
	// reverts makes the checkbox put the default back.
	reverts bool

	open, ticked        bool
	arrives             time.Time
	shown, taken, saved string
	strayEscapes        int
}

func (f *dropDown) draw() string {
	if !f.arrives.IsZero() && !time.Now().Before(f.arrives) {
		f.open = false
		f.taken = f.shown
		f.arrives = time.Time{}
	}
	state := ""
	if f.ticked {
		state = "checked"
	}
	outline := fmt.Sprintf(
		"window \"Clinic\"\n  combobox label=\"Type\" value=%q\n  checkbox \"Urgent\" %s\n  button \"Save\"", f.shown,
		state)
	if f.open {
		outline += "\nmenu\n  option \"Routine\"\n  option \"Vaccination\""
	}
	return outline
}

func (f *dropDown) click(n backends.Node) error {
	switch n.Role {
	case backends.RoleCombobox:
		f.open = true
	case backends.RoleOption:
		f.shown = n.Name
		f.lost--
		if f.lost < 0 {
			f.arrives = time.Now().Add(f.slow)
		}
	case backends.RoleCheckbox:
		f.ticked = true
		if f.reverts {
			f.shown = "Routine"
			f.taken = "Routine"
		}
	default:
		f.saved = f.taken
	}
	return nil
}

func (f *dropDown) escape(backends.Chord) error {
	if !f.open || !f.arrives.IsZero() {
		f.strayEscapes++
	}
	f.open = false
	return nil
}

func TestAChoiceIsReadAgainBeforeTheButtonThatTakesItAway(t *testing.T) {
	for reverts, want := range map[bool]string{false: "Vaccination", true: ""} {
		synctest.Test(t, func(t *testing.T) {
			f := &dropDown{reverts: reverts, shown: "Routine", taken: "Routine"}
			f.Draw = f.draw
			f.Clicked = f.click
			err := driving.New(t, f).Try("{choose: Vaccination, into: {role: combobox, label: Type}, transient: true}",
				"{check: true, into: {role: checkbox, name: Urgent}}", "{click: {role: button, name: Save}}")
			if f.saved != want || (causeOf(err) == driver.WrongValue) != reverts {
				t.Errorf("the button took %q, and the steps gave %v", f.saved, err)
			}
		})
	}
}

func TestAChoiceCountsOnlyWhenItsClickClosedTheList(t *testing.T) {
	for name, c := range map[string]struct {
		form *dropDown
		want driver.Cause
	}{
		"a quick list":           {form: &dropDown{}},
		"a slow one":             {form: &dropDown{slow: 4 * time.Second}},
		"a lost click":           {form: &dropDown{lost: 1}},
		"every click lost":       {form: &dropDown{lost: 100}, want: driver.WrongValue},
		"a choice that is reset": {form: &dropDown{reverts: true}, want: driver.WrongValue},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := c.form
				saved := ""
				if c.want == "" {
					saved = "Vaccination"
				}
				f.shown = "Routine"
				f.taken = "Routine"
				f.Draw = f.draw
				f.Clicked = f.click
				f.Pressed = f.escape
				err := driving.New(t, f).Try("{choose: Vaccination, into: {role: combobox, label: Type}}",
					"{check: true, into: {role: checkbox, name: Urgent}}", "{click: {role: button, name: Save}, saves: unchecked}")
				stop := &driver.Stop{}
				errors.As(err, &stop)
				if stop.Cause != c.want || f.saved != saved || f.strayEscapes > 0 {
					t.Errorf("got %q (%v), saved %q and pressed Escape on the form %d times; want %q and %q",
						stop.Cause, err, f.saved, f.strayEscapes, c.want, saved)
				}
			})
		})
	}
}
