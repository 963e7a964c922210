package evals

import (
	"fmt"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/wording"
)

// played is a replay that has ended.
type played struct {
	*runner.Record
	flow *bundles.Flow
}

func (p *played) figures(kind backends.Kind) Replayed {
	var r Counts
	for _, s := range p.Steps {
		if t := s.In(p.flow).Target(); t != nil && s.Status != replay.Skipped {
			r.Steps++
			if kind != backends.Pixels && t.Picture == "" && (s.Status == replay.Done || p.acted()) {
				r.ByStructure++
			}
		}
	}
	if p.Outcome == replay.Halted || p.Outcome == replay.Reconcile {
		r.Stops = 1
	}
	if p.Repair != "" {
		r.Repairs = 1
	}
	figures := Replayed{Outcome: p.Outcome, Reason: p.Reason, Report: p.Report}
	figures.add(r)
	return figures
}

// acted reports whether the input of the step that stopped may have gone out.
func (p *played) acted() bool { return p.Result.Stop != nil && p.Result.Stop.Acted }

// kept says why a replay that stopped must not be handed to an agent, or is empty.
func (p *played) kept() string {
	switch {
	case p.Outcome != replay.Halted:
		return "Something was or may have been written."
	case p.Result.Stop == nil: // The database has the record already.
		return "It did not stop at a step."
	}
	unmarked := len(p.flow.Saves()) == 0
	for _, s := range p.Steps {
		step := s.In(p.flow)
		sent := (s.Status == replay.Done || s.Status == replay.Stopped && p.acted()) && step.WaitFor == nil &&
			step.Read == nil
		switch {
		case sent && step.Saves != "":
			return "A save was sent."
		case sent && unmarked && !s.Setup:
			return "No step of its flow is marked as a save, so any input may have written."
		}
	}
	return ""
}

// handover tells the agent what was done. Steps name their parameters, and hold no secret.
func (p *played) handover() string {
	var b strings.Builder
	for _, s := range p.Steps {
		if s.Status == replay.Done {
			fmt.Fprintf(&b, "- %s\n", s.Action)
		}
	}
	text := wording.Run(p.Result, p.FollowUp)
	return b.String() + text.Headline + ". " + text.Finding
}
