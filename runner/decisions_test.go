package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/sketch"
)

var (
	oneStep   = []replay.StepResult{{Status: replay.Done}}
	setupStep = []replay.StepResult{{Position: replay.Position{Setup: true}, Status: replay.Done}}

	verified = Record{Outcome: replay.Verified, Steps: oneStep}
	doubtful = Record{Outcome: replay.Reconcile, Steps: oneStep}
)

func halted(cause driver.Cause) Record {
	return Record{Outcome: replay.Halted, Cause: cause, Steps: oneStep}
}

func TestWhereTheNextRunStarts(t *testing.T) {
	plain := &bundles.Flow{Steps: []bundles.Step{{}}}
	looping := &bundles.Flow{Steps: []bundles.Step{{Each: "lines"}}}
	stop := halted(driver.Missing)
	for name, c := range map[string]struct {
		// stored is an earlier process's last run, and own are this one's.
		stored   *Record
		own      []Record
		flow     *bundles.Flow
		launched bool
		want     replay.AppState
	}{
		"no run before":                  {want: replay.AtRest},
		"another process ended well":     {stored: &verified, want: replay.AtRest},
		"another process stopped":        {stored: &stop, want: replay.Unsettled},
		"another process did no step":    {stored: &Record{Outcome: replay.Verified}, want: replay.Unsettled},
		"another process was killed":     {stored: &Record{}, want: replay.Unsettled},
		"the same, in a flow of lines":   {stored: &Record{}, flow: looping, want: replay.Abandoned},
		"the item before stopped":        {own: []Record{stop}, want: replay.Abandoned},
		"it stopped in the setup":        {own: []Record{{Outcome: replay.Halted, Steps: setupStep}}, want: replay.Unsettled},
		"it saved, on an odd screen":     {own: []Record{{Outcome: replay.Verified, Cause: driver.Unexpected, Steps: oneStep}}, want: replay.Unsettled},
		"a stop, then a skipped item":    {own: []Record{stop, {Outcome: replay.Verified}}, want: replay.Abandoned},
		"a stop, then a good item":       {stored: &stop, own: []Record{stop, verified}, want: replay.AtRest},
		"a stop, then a new application": {own: []Record{stop}, launched: true, want: replay.Launched},
	} {
		var tracker appTracker
		flow := cmp.Or(c.flow, plain)
		for _, r := range c.own {
			tracker.start(c.stored, flow, nil)
			result := &replay.Result{Outcome: r.Outcome, Steps: r.Steps}
			if r.Cause != "" {
				result.Stop = &driver.Stop{Cause: r.Cause}
			}
			tracker.ended(result, nil)
		}
		tracker.launched = c.launched
		if got := tracker.start(c.stored, flow, nil).App; got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestAFormIsPickedUpOnlyAfterACleanStopWithTheSameValues(t *testing.T) {
	params := map[string]string{"mrn": "A-10"}
	for _, c := range []struct {
		last Record
		want bool
	}{
		{Record{Outcome: replay.Halted, Params: params}, true},
		{Record{Outcome: replay.Rehearsed, Params: params}, true},
		{Record{Outcome: replay.Halted, Params: map[string]string{"mrn": "A-100"}}, false},
		{Record{Outcome: replay.Reconcile, Params: params}, false},
		{Record{Params: params}, false},
	} {
		if got := new(appTracker).start(&c.last, &bundles.Flow{}, params).PickUp; got != c.want {
			t.Errorf("after %q with %v: got %t", c.last.Outcome, c.last.Params, got)
		}
	}
}

func TestWhatEndsUnattendedWork(t *testing.T) {
	missing := halted(driver.Missing)
	badValue := halted(driver.NoRecord)
	proposed := missing
	proposed.Repair = "7f3a"
	for name, c := range map[string]struct {
		records []Record
		// endsAt counts from one. It is zero when the work goes on.
		endsAt int
	}{
		"three failures":           {[]Record{missing, missing, missing}, 3},
		"a good item between them": {[]Record{missing, missing, verified, missing, missing}, 0},
		"bad values":               {[]Record{badValue, badValue, badValue, badValue}, 0},
		"a bad value between them": {[]Record{missing, missing, badValue, missing}, 4},
		"two doubtful writes":      {[]Record{doubtful, doubtful}, 2},
		"writes held from before":  {[]Record{{Outcome: replay.Reconcile}, {Outcome: replay.Reconcile}}, 0},
		"a fix to decide":          {[]Record{proposed}, 1},
		"a person":                 {[]Record{halted(driver.Person)}, 1},
		"a failed sign-in":         {[]Record{halted(driver.NotSignedIn)}, 1},
		"a refusal":                {[]Record{{Outcome: replay.Refused}}, 1},
	} {
		var streak Streak
		if got := 1 + slices.IndexFunc(c.records, func(r Record) bool { return streak.Ends(&r) }); got != c.endsAt {
			t.Errorf("%s: it ends at item %d, want %d", name, got, c.endsAt)
		}
	}
}

func TestWhatBeginsAgain(t *testing.T) {
	for _, c := range []struct {
		outcome replay.Outcome
		cause   driver.Cause
		launch  string
		want    bool
	}{
		{replay.Halted, driver.SignedOut, "", true},
		{replay.Halted, driver.Closed, "clinic", true},
		{replay.Halted, driver.Closed, "", false},
		{replay.Halted, driver.NotSignedIn, "clinic", false},
		{replay.Reconcile, driver.Closed, "clinic", false},
	} {
		result := &replay.Result{Outcome: c.outcome, Stop: &driver.Stop{Cause: c.cause}}
		if got := canRestart(result, &bundles.Flow{Launch: c.launch}); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestWhatPeopleMayChangeDuringAHold(t *testing.T) {
	const (
		form   = "window \"Clinic\"\n  heading \"Visit for A-10\" ref=\"h\"\n  textbox value=\"Cough\" ref=\"n\"\n  checkbox ref=\"c\"\n  label \"9:00\""
		notice = "\ndialog \"Tip\" modal ref=\"d\"\n  checkbox \"Show tips\" ref=\"t\""
	)
	before := &target.Screen{Snapshot: sketch.Snapshot(form + notice)}
	for _, c := range []struct {
		old, new string
		want     bool
	}{
		{"9:00", "9:05", true},
		{notice, "", true},
		{"A-10", "A-100", false},
		{"Cough", "Cold", false},
		{`ref="c"`, `ref="c" checked`, false},
		{`ref="n"`, `ref="another"`, false},
	} {
		now := &target.Screen{Snapshot: sketch.Snapshot(strings.Replace(form+notice, c.old, c.new, 1))}
		if got := sameForm(before, now); got != c.want {
			t.Errorf("from %q to %q: got %t", c.old, c.new, got)
		}
	}
}

// twoSaves writes a bundle to a folder.
func twoSaves(t *testing.T) *bundles.Bundle {
	const flow = `version: 1
window: Clinic
steps:
  - {click: {role: button, name: Save}, saves: unchecked}
  - click: {role: button, name: Next}
  - {click: {role: button, name: Bill}, saves: unchecked}
`
	dir := t.TempDir()
	rig.Check(t, os.WriteFile(filepath.Join(dir, bundles.FlowFile), []byte(flow), 0o600))
	bundle, err := bundles.Load(dir)
	rig.Check(t, err)
	return bundle
}

func TestAResumedItemIsTheEarlierRuns(t *testing.T) {
	params := map[string]string{"mrn": "A-10"}
	earlier := &Record{
		ID:      "r1",
		Bundle:  twoSaves(t).Address(),
		Profile: replay.Regulated,
		Params:  params,
		Key:     "k",
		Saves:   1,
	}
	item, err := Item{Write: replay.WriteOptions{Key: "other"}}.Resuming(t.Context(), nil, earlier)
	rig.Check(t, errors.Join(err, item.check()))
	record := newRecord(item, bundles.Values{}, time.Now())
	if record.ID != "r1" || record.Key != "k" || record.Profile != replay.Regulated {
		t.Errorf("got %+v", record)
	}
	if !maps.Equal(item.Params, params) {
		t.Errorf("its values are %v", item.Params)
	}

	other := Item{Params: map[string]string{"mrn": "A-100"}}
	if _, err := other.Resuming(t.Context(), nil, earlier); !errors.Is(err, ErrOwnParams) {
		t.Errorf("with other values: got %v", err)
	}
	earlier.Params = nil
	if item, err := other.Resuming(t.Context(), nil, earlier); err != nil || item.Params["mrn"] != "A-100" {
		t.Errorf("after a run that stored no values: got %v and %v", item.Params, err)
	}
	earlier.Saves = 2
	if item.check() == nil {
		t.Error("a run with no save left is resumed")
	}
}

func TestWhichStepIsTaught(t *testing.T) {
	bundle := twoSaves(t)
	stoppedAt := func(cause driver.Cause, index int) Record {
		r := halted(cause)
		r.Bundle = bundle.Address()
		r.Digest = bundle.Digest()
		r.StoppedAt = &bundles.Place{Index: index}
		return r
	}
	edited := stoppedAt(driver.Missing, 1)
	edited.Digest = twoSaves(t).Digest()[1:]
	regulated := stoppedAt(driver.Missing, 1)
	regulated.Profile = replay.Regulated
	const refused = -1
	for name, c := range map[string]struct {
		record     Record
		step, want int
	}{
		"the one that stopped":      {stoppedAt(driver.Missing, 1), 0, 1},
		"the one after what acted":  {stoppedAt(driver.Unexpected, 1), 0, 2},
		"the last, though it acted": {stoppedAt(driver.Unexpected, 2), 0, 2},
		"the one that is named":     {edited, 1, 0},
		"one past the end":          {edited, 4, refused},
		"in an edited bundle":       {edited, 0, refused},
		"on the wrong record":       {stoppedAt(driver.WrongRecord, 1), 0, refused},
		"with no stop":              {verified, 0, refused},
		"with no values":            {regulated, 1, refused},
	} {
		request, err := Teacher(t.Context(), nil, &c.record, c.step)
		if (err != nil) != (c.want == refused) || err == nil && request.At.Index != c.want {
			t.Errorf("%s: got %v and %v", name, request.At, err)
		}
	}
}

func TestARegulatedRunIsStoredWithoutItsData(t *testing.T) {
	r := halted(driver.WrongRecord)
	r.ID = "r1"
	r.Reason = "It shows A-10."
	r.Params = map[string]string{"mrn": "A-10"}
	r.Outputs = r.Params
	for profile, want := range map[replay.Profile]bool{replay.Standard: true, replay.Regulated: false} {
		r.Profile = profile
		stored, err := json.Marshal(r.stored())
		rig.Check(t, err)
		if bytes.Contains(stored, []byte("A-10")) != want {
			t.Errorf("%s stores %s", profile, stored)
		}
	}
}
