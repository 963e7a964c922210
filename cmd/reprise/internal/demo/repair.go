package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
)

// reading is how long the stop stays in view before the review opens over it.
const reading = 2 * time.Second

func (p *play) repair(ctx context.Context) error {
	change := "notice-mid-flow"
	if p.flow.Backend == bundles.Browser { // There a new click must lie inside the patient's record, as a notice does not.
		change = "move-to-tab"
	}
	if err := p.open(ctx, "--signed-in", "--change", change); err != nil {
		return err
	}
	item := runner.Item{Params: map[string]string{
		"mrn": "MR-1046", "reason": "Cut finger", "date": "2027-03-11", "type": "Urgent care", "note": "Two stitches.",
	}}
	var failure error
	if p.Review != nil {
		item.Hold = time.Second // It starts once the review has closed, when any decision has been made.
		p.Runner.Holding = func(stop *runner.Record) {
			p.Say(stop.Reason + "\nThe run holds, and the review opens. Press a to approve the fix.")
			time.Sleep(reading)
			failure = p.Review(stop.Repair)
		}
	}
	record, err := p.enter(ctx, item)
	switch {
	case err != nil || failure != nil:
		return errors.Join(err, failure)
	case record.Repair == "":
		return errors.New("this run should have proposed a fix")
	}
	fix, err := p.Runner.Store.Proposal(ctx, record.Repair)
	switch {
	case err != nil:
		return err
	case fix.State.Open():
		p.Say("\n" + p.Describe(fix) + "\n\nNothing changes until a person approves it. To decide, run: reprise review")
	case fix.State != repair.Rejected && record.Outcome != replay.Verified:
		return fmt.Errorf("once its fix was approved, this run should have ended %s", replay.Verified)
	}
	return nil
}
