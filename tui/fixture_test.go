package tui

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/image/draw"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

var (
	update = flag.Bool("update", false, "rewrite the golden screens")
	noon   = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
)

const visitFlow = `version: 1
window: Clinic
params: {mrn: {type: text}}
steps:
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: mrn}}
    saves: unchecked
`

// fixture is a review over a real store, with the messages passed by hand so that no time goes by.
type fixture struct {
	*model
	t      testing.TB
	bundle *bundles.Bundle
	filed  int
}

func newFixture(t testing.TB, width, height int, colours colorprofile.Profile) *fixture {
	t.Chdir(t.TempDir())
	state, err := store.OpenAt(t.Context(), "state", "")
	rig.Check(t, err)
	t.Cleanup(func() { _ = state.Close() })
	rig.Check(t, bundles.Files{bundles.FlowFile: []byte(visitFlow)}.Write("visit"))
	d := &fixture{model: newModel(t.Context(), state, nil, Options{}), t: t}
	d.bundle, err = bundles.Load("visit")
	rig.Check(t, err)
	d.list.now = func() time.Time { return noon }
	d.send(tea.ColorProfileMsg{Profile: colours})
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func (d *fixture) send(msg tea.Msg) {
	d.pager.update(msg)
	cmd := d.handle(msg)
	if d.busy {
		d.handle(cmd())
	}
	if cmd := d.openSelected(); cmd != nil {
		d.handle(cmd())
	}
	d.layOut()
}

func (d *fixture) reload() { d.send(d.readInbox()()) }
func (d *fixture) wait()   { d.send(guardMsg(d.guard.round)) }

func (d *fixture) keys(text string) {
	for _, r := range text {
		key := tea.KeyPressMsg{Code: r, Text: string(r)}
		if r == '\r' || r == '\x1b' {
			key.Text = ""
		}
		d.send(key)
	}
}

// notice files a fix that dismisses a dialog. Its band is what the dialog says, unless the state has it unbanded.
func (d *fixture) notice(title, text string, state repair.State) *repair.Proposal {
	screen := &target.Screen{Snapshot: sketch.Snapshot(fmt.Sprintf(`window "Clinic"
		  heading "Visit for MR-7"
		  button "Save"
		dialog %q modal at=0,120,600,160
		  label %q at=20,130,560,30
		  label "Patient MR-7 stays open." at=20,170,560,30
		  button "Install now" at=400,230,120,30
		  button "Later" at=250,230,120,30`, title, text))}
	view := repair.View{Screen: screen, Node: len(screen.Nodes) - 1, Area: screen.Bounds()}
	picture := image.NewRGBA(image.Rect(0, 0, view.Area.W, view.Area.H))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	var file bytes.Buffer
	rig.Check(d.t, png.Encode(&file, picture))
	view.Picture = file.Bytes()
	step := &bundles.Step{
		If:    &bundles.Target{Role: backends.RoleDialog, Name: title},
		Click: &bundles.Target{Role: backends.RoleButton, Name: "Later"},
	}
	if state == repair.Pending {
		step.Identity, _ = repair.BandOf(backends.RoleDialog,
			repair.Lines(screen, screen.TopDialog(), view.Node, bundles.Values{}))
	}
	d.filed++
	p := &repair.Proposal{
		ID:      fmt.Sprintf("%08x", 0x7f3a0000+d.filed),
		State:   state,
		Created: noon.Add(time.Duration(d.filed)*time.Second - time.Hour),
		Bundle:  "visit",
		Before:  d.bundle.Digest(),
		Stop:    `Stopped at step 1 of 1. The dialog "` + title + `" covers it.`,
		Changes: []string{`click "Later" when the dialog "` + title + `" shows`},
		Edits: []bundles.Edit{
			{New: step},
		},
		Basis:  repair.ElementAndRecordCheck,
		Checks: []repair.Check{{Name: "nothing was written while it was tried", Passed: true}},
		Evidence: &repair.Evidence{
			Files:  bundles.Files{bundles.FlowFile: []byte(visitFlow)},
			Values: map[string]string{"mrn": "MR-7"},
			Live:   []repair.View{view},
		},
	}
	if after, err := d.bundle.Edited(p.Edits); err == nil {
		p.After = after.Digest()
	}
	p, err := proposalsIn(d.store).File(d.ctx, p, "run-1")
	rig.Check(d.t, err)
	return p
}

func (d *fixture) updateNotice(state repair.State) *repair.Proposal {
	return d.notice("Update available", "Version 4.2 is ready to install.", state)
}

func (d *fixture) held(finding string) {
	d.filed++
	id := fmt.Sprint("w", d.filed)
	rig.Check(d.t, d.store.AddEntry(d.ctx, &ledger.Entry{
		ID:      id,
		Key:     id,
		Serial:  1,
		State:   ledger.Held,
		Label:   "visit",
		Run:     "run-2",
		Started: noon.Add(-5 * time.Hour),
		Updated: noon,
		Result:  &verifier.Result{Verdict: verifier.Refuted, Reasons: []verdict.Reason{{Text: finding}}},
	}))
}

func (d *fixture) want(p *repair.Proposal, state repair.State) *repair.Proposal {
	d.t.Helper()
	p, err := d.store.Proposal(d.ctx, p.ID)
	rig.Check(d.t, err)
	if p.State != state {
		d.t.Fatalf("the fix is %s, want %s:\n%s", p.State, state, d.screen())
	}
	return p
}

func (d *fixture) screen() string {
	lines := strings.Split(ansi.Strip(d.View().Content), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

func (d *fixture) shows(text string) {
	d.t.Helper()
	if !strings.Contains(d.screen(), text) {
		d.t.Fatalf("%q does not show:\n%s", text, d.screen())
	}
}

var testdata, _ = filepath.Abs("testdata")

func (d *fixture) golden(name string) {
	d.t.Helper()
	path := filepath.Join(testdata, fmt.Sprintf("%s-%dx%d.txt", name, d.pager.size.X, d.pager.size.Y))
	if *update {
		rig.Check(d.t, os.WriteFile(path, []byte(d.screen()), 0o644))
	}
	want, err := os.ReadFile(path)
	rig.Check(d.t, err)
	if string(want) != d.screen() {
		d.t.Errorf("%s differs; -update rewrites it:\n%s", path, cmp.Diff(string(want), d.screen()))
	}
}
