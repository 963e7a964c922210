package record_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/teach/compile"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/script"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier/source"
)

// app is an application whose screen and events a test plays, under the clock of package synctest.
type app struct {
	sketch.Backend
	events  chan backends.Event
	changed chan struct{}

	mu      sync.Mutex
	outline string
	serial  uint64
}

func newApp(outline string) *app {
	return &app{outline: outline, events: make(chan backends.Event, backends.Backlog), changed: make(chan struct{}, 1)}
}

// show changes the screen, and leaves the recorder time to read it.
func (a *app) show(outline string) {
	a.mu.Lock()
	a.outline = outline
	a.serial++
	a.mu.Unlock()
	a.changed <- struct{}{}
	time.Sleep(300 * time.Millisecond)
}

func (a *app) emit(e backends.Event) {
	e.Time = time.Now()
	a.events <- e
	time.Sleep(10 * time.Millisecond)
}

func (a *app) Snapshot(context.Context, backends.Scope) (*backends.Snapshot, error) {
	time.Sleep(time.Millisecond)
	a.mu.Lock()
	defer a.mu.Unlock()
	s := sketch.Snapshot(a.outline)
	s.Serial = a.serial
	return s, nil
}

func (a *app) Serial(context.Context) (uint64, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.serial, nil
}

func (a *app) Wait(ctx context.Context, _ uint64) error {
	select {
	case <-a.changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *app) Focused(context.Context) (backends.Node, error) {
	return backends.Node{}, backends.ErrGone
}

func (a *app) Record(_ context.Context, handle func(backends.Event)) error {
	handle(backends.Event{Kind: backends.Listening})
	for e := range a.events {
		handle(e)
	}
	return nil
}

// record records what show plays.
func (a *app) record(t *testing.T, database source.Reader, show func()) *record.Recording {
	t.Helper()
	play := func() {
		time.Sleep(time.Second)
		show()
		close(a.events)
	}
	r, err := record.Record(t.Context(), record.Session{
		Backend: a, Database: database, Listening: func() { go play() },
	})
	rig.Check(t, err)
	return r
}

// slowDatabase never changes, and takes a while to say so.
type slowDatabase struct {
	source.Reader
	delay time.Duration
}

func (slowDatabase) Dialect() source.Dialect { return source.SQLite }

func (d slowDatabase) Snapshot(context.Context, source.Scope) (source.Snapshot, error) {
	return slowSnapshot{delay: d.delay}, nil
}

type slowSnapshot struct {
	source.Snapshot
	delay time.Duration
}

func (slowSnapshot) Close() error { return nil }

func (slowSnapshot) Catalog(context.Context) (*source.Catalog, error) { return &source.Catalog{}, nil }

func (s slowSnapshot) Stale(context.Context) (bool, error) {
	time.Sleep(s.delay)
	return false, nil
}

// A Tab is not held, so the person works on while the recorder waits for the database. The form's clock ticks
// all the while, and only the readings of that time show which field took the text.
func TestASlowDatabaseLosesNothingOfWhatIsDoneMeanwhile(t *testing.T) {
	tab := backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: backends.Tab}}
	want := []string{"press name", "type town: Leeds", "press town"}
	for _, delay := range []time.Duration{0, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			a := newApp(script.Form("", "", "name"))
			tick := func(outline string) {
				for range 20 {
					a.show(outline)
				}
			}
			r := a.record(t, slowDatabase{delay: delay}, func() {
				a.emit(tab)
				tick(script.Form("", "", "town"))
				a.emit(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Mods: backends.Ctrl, Key: "v"}})
				a.show(script.Form("", "Leeds", "town"))
				a.emit(tab)
				tick(script.Form("", "Leeds", "save"))
			})
			var got []string
			for _, action := range r.Actions {
				did := fmt.Sprint(action.Kind, " nothing")
				if action.Node >= 0 {
					did = fmt.Sprint(action.Kind, " ", r.Screens[action.Before].Nodes[action.Node].Ref)
				}
				if action.Text != "" {
					did += ": " + action.Text
				}
				got = append(got, did)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("with a delay of %v: %s", delay, diff)
			}
		})
	}
}

func TestAQueuedEventKeepsItsPictureUpToALimit(t *testing.T) {
	for readings, want := range map[int]bool{record.BusyScreens - 1: true, record.BusyScreens: false} {
		synctest.Test(t, func(t *testing.T) {
			a := newApp(script.Form("", "", "name"))
			tab := backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: backends.Tab}}
			r := a.record(t, slowDatabase{delay: time.Minute}, func() {
				a.emit(tab)
				a.show(script.Form("", "", "town"))
				a.emit(tab)
				for range readings {
					a.show(script.Form("", "", "save"))
				}
			})
			if _, got := r.Pictures[r.Actions[1].Before]; got != want {
				t.Errorf("after %d more readings, the picture is kept: %v, want %v", readings, got, want)
			}
		})
	}
}

func TestOnlyAHeldActionIsSureOfItsInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newApp(script.Form("", "", "name"))
		screen := sketch.Snapshot(a.outline)
		save := screen.Nodes[screen.Find("save")].Bounds.Center()
		r := a.record(t, slowDatabase{delay: 50 * time.Millisecond}, func() {
			a.emit(backends.Event{Kind: backends.ButtonDown, At: save, Held: true})
			a.emit(backends.Event{Kind: backends.ButtonUp, At: save})
			time.Sleep(time.Second)
			a.emit(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Mods: backends.Ctrl, Key: "s"}})
		})
		click, key := r.Actions[0].Timing, r.Actions[1].Timing
		if !click.Held || !click.BeganBy(0) || click.MayHaveWrittenBy(-1) {
			t.Errorf("the click has %+v", click)
		}
		if key.Held || key.BeganBy(0) || !key.BeganBy(1) || !key.MayHaveWrittenBy(0) {
			t.Errorf("the key has %+v", key)
		}
	})
}

func TestAFlowWithAPasswordIsNeitherRecordedNorCompiled(t *testing.T) {
	for key, flow := range map[string]bundles.Flow{
		"url":    {Window: "App", URL: "https://ann:hunter2@app.example"},
		"launch": {Window: "App", Launch: "app --password=hunter2"},
	} {
		_, recording := record.Record(t.Context(), record.Session{Flow: flow})
		r := recorded()
		r.Flow = flow
		_, compiling := compile.Bundle(r, "")
		for _, err := range []error{recording, compiling} {
			if refusal, ok := errors.AsType[*bundles.PasswordError](err); !ok || refusal.Key != key {
				t.Errorf("a password in %s gave %v", key, err)
			}
		}
	}
	r := recorded()
	r.Flow.Launch = `app --password="$APP_PASSWORD"`
	_, err := compile.Bundle(r, "")
	rig.Check(t, err)
}

// breaking is an application whose screen cannot be read at a click, and whose events then stop coming.
type breaking struct{ *app }

func (b breaking) Snapshot(ctx context.Context, scope backends.Scope) (*backends.Snapshot, error) {
	if serial, _ := b.Serial(ctx); serial > 0 {
		return nil, errors.New("the page is loading")
	}
	return b.app.Snapshot(ctx, scope)
}

func (b breaking) Record(ctx context.Context, handle func(backends.Event)) error {
	return errors.Join(b.app.Record(ctx, handle), backends.ErrLost)
}

func TestARecordingThatFailsPartWayKeepsWhatWasDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newApp(script.Form("", "", ""))
		screen := sketch.Snapshot(a.outline)
		save := screen.Nodes[screen.Find("save")].Bounds.Center()
		play := func() {
			a.show(script.Form("Ann", "", ""))
			a.emit(backends.Event{Kind: backends.ButtonDown, At: save, Held: true})
			a.emit(backends.Event{Kind: backends.ButtonUp, At: save})
			a.emit(backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Key: "f5"}})
			close(a.events)
		}
		r, err := record.Record(t.Context(), record.Session{Backend: breaking{a}, Listening: func() { go play() }})
		if !errors.Is(err, backends.ErrLost) || r == nil || len(r.Actions) != 2 || r.Actions[0].AsShown == "" {
			t.Fatalf("got %+v and %v", r, err)
		}
		rig.Check(t, r.Save(t.TempDir()))
	})
}
