package runner_test

import (
	"testing"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

const flow = `version: 1
window: Riverside Clinic
params:
  mrn: {type: text}
steps:
  - click: {role: row, showing: {param: mrn}, column: MRN}
  - click: {role: button, name: New visit}
  - click: {role: button, name: Cancel}
  - click: {role: button, name: Print labels}
    if: {role: heading, showing: MR-1043}
    timeout: 1
`

// TestARunnerLeavesNothingRunning gives TestMain a whole life to check: items that end well and badly, and a hold.
func TestARunnerLeavesNothingRunning(t *testing.T) {
	d := rig.NewDesktop(t)
	clinicrig.Open(t, d, dbrig.SQLite(t), "--signed-in")
	d.Setenv()
	t.Setenv("TMPDIR", d.Home)
	state, err := store.OpenAt(t.Context(), t.TempDir(), "")
	rig.Check(t, err)
	defer state.Close()
	bundle, err := bundles.Parse(t.TempDir(), bundles.Files{bundles.FlowFile: []byte(flow)})
	rig.Check(t, err)
	holds := 0
	r := &runner.Runner{Store: state, Home: state.Home(), Holding: func(*runner.Record) { holds++ }}
	for _, c := range []struct {
		mrn  string
		want replay.Outcome
	}{{"MR-1042", replay.Unverified}, {"", replay.Refused}, {"MR-1043", replay.Halted}} {
		record, err := r.Run(t.Context(), runner.Item{
			Bundle: bundle, Params: map[string]string{"mrn": c.mrn}, Hold: 100 * time.Millisecond,
		})
		if err != nil || record.Outcome != c.want {
			t.Errorf("%q is %s, want %s: %s %v", c.mrn, record.Outcome, c.want, record.Reason, err)
		}
	}
	rig.Check(t, r.Close())
	if holds != 1 {
		t.Errorf("it held %d times", holds)
	}
}
