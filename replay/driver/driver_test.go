package driver_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/test/rig/sketch"
)

const visitFlow = `version: 1
window: Clinic
params: {mrn: {type: text}, note: {type: text}}
steps:
  - if: {role: dialog, name: Update}
    click: {role: button, name: Later}
    identity: {role: label, showing: A new version}
  - type: {param: note}
    into: {role: textbox, label: Note}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: mrn}}
    saves: unchecked
    expect: {role: label, name: Saved}
`

// form is a drawn application. Its clock ticks all the time.
type form struct {
	sketch.Backend
	heading, button, extra string
	saves                  int
}

func newForm() *form {
	f := &form{heading: "Visit for A-10"}
	f.Draw = func() string {
		outline := fmt.Sprintf(
			"window \"Clinic\"\n  heading %q\n  textbox label=\"Note\" ref=\"note\"\n  button \"Save\" %s\n  label %q",
			f.heading, f.button, time.Now().Format(time.StampMilli))
		if f.saves > 0 {
			outline += "\n  label \"Saved\""
		}
		return outline + f.extra
	}
	f.Clicked = func(n backends.Node) error {
		if n.Name == "Save" {
			f.saves++
		} else {
			f.extra = ""
		}
		return nil
	}
	return f
}

func load(flow string) (*bundles.Bundle, bundles.Values) {
	bundle, err := bundles.Parse("visit", bundles.Files{bundles.FlowFile: []byte(flow)})
	if err != nil {
		panic(err)
	}
	values, err := bundle.Flow.Bind(map[string]string{"mrn": "A-10", "note": "Cough"}, nil)
	if err != nil {
		panic(err)
	}
	return bundle, values
}

// hookGate calls a function before it lets a save through.
type hookGate func()

func (g hookGate) Send(_ context.Context, send func() (bool, error)) error {
	g()
	_, err := send()
	return err
}

func (f *form) drive(ctx context.Context, beforeSave func()) error {
	bundle, values := load(visitFlow)
	d := driver.New(driver.Config{Backend: f, Values: values, Dismissals: bundle.Flow.Steps[:1]})
	for _, step := range bundle.Flow.Steps {
		if err := d.DoThrough(ctx, &step, hookGate(beforeSave)); err != nil && !errors.Is(err, driver.ErrSkipped) {
			return err
		}
	}
	return nil
}

func ExampleDriver() {
	screen := newForm() // Any attached backend.
	screen.heading = "Visit for A-100"
	bundle, values := load(visitFlow)
	fmt.Println(
		driver.New(driver.Config{Backend: screen, Values: values}).Do(context.Background(), &bundle.Flow.Steps[2]),
	)
	// Output: The wrong record is on screen: expected the heading showing "A-10", and found "Visit for A-100".
}

var payment = strings.Replace(update, "A new version 2.1", "Your payment", 1)

const update = "\ndialog \"Update\" modal\n  label \"A new version 2.1 is ready\"\n  button \"Later\""

func passing(d time.Duration) func() bool {
	end := time.Now().Add(d)
	return func() bool { return time.Now().Before(end) }
}

func sliding(d time.Duration) func(*form) {
	return func(f *form) {
		draw := f.Draw
		moving := passing(d)
		x := 0
		f.Draw = func() string {
			if moving() {
				x++
			}
			f.button = fmt.Sprintf("at=%d,120,80,30", x)
			return draw()
		}
	}
}

func touching(d time.Duration) func(*form) {
	return func(f *form) {
		busy := passing(d)
		f.Disturb = func(desk *backends.Desk) {
			if busy() {
				desk.Touched = time.Now()
			}
		}
	}
}

func TestWhatStopsAStepAndWhatDoesNot(t *testing.T) {
	for name, c := range map[string]struct {
		arrange, atSave func(*form)
		want            driver.Cause
		within          time.Duration
	}{
		"nothing":                 {within: 100 * time.Millisecond},
		"a button that slides in": {arrange: sliding(time.Second), within: 1500 * time.Millisecond},
		"one that never rests":    {arrange: sliding(time.Hour), want: driver.Moving},
		"a nudge of the mouse":    {arrange: touching(3 * time.Second)},
		"a person at work":        {arrange: touching(time.Hour), want: driver.Person},
		"a locked screen":         {arrange: func(f *form) { f.Disturb = func(d *backends.Desk) { d.Locked = true } }, want: driver.Locked},
		"a greyed button":         {arrange: func(f *form) { f.button = "disabled" }, want: driver.Disabled, within: 2500 * time.Millisecond},
		"a twin":                  {arrange: func(f *form) { f.extra = "\n  button \"Save\" disabled" }, want: driver.Ambiguous},
		"a control laid over it":  {arrange: func(f *form) { f.extra = "\n  button \"Delete\" at=1,121,598,28" }, want: driver.Covered},
		"a look-alike record":     {arrange: func(f *form) { f.heading = "Visit for A-100" }, want: driver.WrongRecord},
		"a known notice":          {arrange: func(f *form) { f.extra = update }},
		"the same, at the save":   {atSave: func(f *form) { f.extra = update }},
		"another with its button": {arrange: func(f *form) { f.extra = payment }, want: driver.Covered, within: time.Second},
		"a record that changes":   {atSave: func(f *form) { f.heading = "Visit for B-7" }, want: driver.WrongRecord},
		"a field that changes":    {atSave: func(f *form) { f.Values["note"] = "Coug" }, want: driver.WrongValue},
		"a busy application": {arrange: func(f *form) {
			draw := f.Draw
			loading := passing(6 * time.Second)
			f.Draw = func() string {
				if loading() {
					return "window \"Clinic\"\n  label \"Loading…\""
				}
				return draw()
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, start := newForm(), time.Now()
				if c.arrange != nil {
					c.arrange(f)
				}
				err := f.drive(t.Context(), func() {
					if c.atSave != nil {
						c.atSave(f)
						c.atSave = nil
					}
				})
				stop := &driver.Stop{}
				errors.As(err, &stop)
				if stop.Cause != c.want || (f.saves == 1) != (c.want == "") || f.saves > 1 {
					t.Errorf("got %q (%v) and %d saves, want %q", stop.Cause, err, f.saves, c.want)
				}
				if waited := time.Since(start); c.within > 0 && waited > c.within {
					t.Errorf("it waited %v of simulated time, want at most %v", waited, c.within)
				}
			})
		})
	}
}

func TestASaveWhoseFateIsUnknownIsNotSentAgain(t *testing.T) {
	for _, failure := range []error{nil, errors.New("connection lost"), backends.Unsent(errors.New("no connection"))} {
		synctest.Test(t, func(t *testing.T) {
			f, clicks := newForm(), 0
			f.Clicked = func(backends.Node) error { clicks++; return failure }
			var stop *driver.Stop
			err := f.drive(t.Context(), func() {})
			if !errors.As(err, &stop) || clicks != 1 || stop.Acted != backends.MaybeSent(failure) {
				t.Errorf("after %v: %d clicks, and %+v", failure, clicks, stop)
			}
		})
	}
}

// unsure is a form whose focus cannot be read.
type unsure struct{ *form }

func (unsure) Focused(context.Context) (backends.Node, error) {
	return backends.Node{}, errors.New("connection lost")
}

func TestASecretIsTypedOnlyWhereItCannotShow(t *testing.T) {
	bundle, err := bundles.Parse("", bundles.Files{bundles.FlowFile: []byte(
		"version: 1\nwindow: Clinic\nparams: {pin: {type: secret}}\nsteps:\n  - {type: {param: pin}, into: {role: textbox, label: Note}}\n" +
			"  - {type: {param: pin}}",
	)})
	if err != nil {
		t.Fatal(err)
	}
	values, _ := bundle.Flow.Bind(nil, func(string) string { return "4711" })
	for _, step := range bundle.Flow.Steps {
		f := newForm()
		if err := driver.New(driver.Config{Backend: unsure{f}, Values: values}).
			Do(t.Context(), &step); err == nil ||
			len(f.Sent) > 0 {
			t.Errorf("%s: got %v, and sent %v", &step, err, f.Sent)
		}
	}
}
