package retry

import (
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner"
)

func TestOnlyAnUnwrittenItemRunsAgain(t *testing.T) {
	const flow = "version: 1\nwindow: Shop\nsteps:\n  - click: {role: button, name: Next}\n"
	bundle, err := bundles.Parse("shop", bundles.Files{bundles.FlowFile: []byte(flow)})
	if err != nil {
		t.Fatal(err)
	}
	halted := func(cause driver.Cause) runner.Record {
		return runner.Record{Outcome: replay.Halted, Cause: cause}
	}
	missing := halted(driver.Missing)
	current := missing
	current.Digest = bundle.Digest()
	doubtful := runner.Record{Outcome: replay.Reconcile, Cause: driver.Person}
	cases := map[string]struct {
		run  runner.Record
		try  Try
		want Decision
	}{
		"verified":            {runner.Record{Outcome: replay.Verified}, Try{Bundle: bundle}, Decision{Action: Finish}},
		"unverified":          {runner.Record{Outcome: replay.Unverified}, Try{}, Decision{Action: Finish}},
		"doubtful":            {doubtful, Try{Interrupted: true}, Decision{Action: Hold, Disturbed: true}},
		"behind a held write": {runner.Record{Outcome: replay.Halted, Attempt: "a"}, Try{}, Decision{Action: Hold}},
		"halted":              {current, Try{Bundle: bundle}, Decision{Action: Again}},
		"halted at last":      {missing, Try{Last: true}, Decision{Action: GiveUp}},
		"rejected":            {halted(driver.Rejected), Try{}, Decision{Action: GiveUp}},
		"refused":             {runner.Record{Outcome: replay.Refused}, Try{}, Decision{Action: Again}},
		"fixed since":         {missing, Try{Bundle: bundle, Last: true}, Decision{Action: Excuse, Outdated: true}},
		"locked":              {halted(driver.Locked), Try{Last: true}, Decision{Action: Excuse, Disturbed: true}},
		"interrupted":         {missing, Try{Last: true, Interrupted: true}, Decision{Action: Excuse}},
	}
	for name, c := range cases {
		if got := Decide(&c.run, c.try); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
