package wording

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/policy"
	"github.com/reprise/reprise/replay"
)

// FollowUp is what was done about a result once its replay had ended, in the order in which it happens.
// Any part may be unset.
type FollowUp struct {
	// RestartErr is why an application that had closed could not be started again.
	RestartErr error
	// Reverted are the earlier fixes that the run told against.
	Reverted []*repair.Proposal
	// Refusal is why no fix was proposed.
	Refusal error
	// Proposal is the fix that the run proposed, as it stood once the policies had seen it.
	Proposal *repair.Proposal
	// Unused are the policies that did not approve it, and PolicyErr is why none could be asked.
	Unused    []policy.Unused
	PolicyErr error
	// Taught is the last fix that was taught during a hold.
	Taught *repair.Proposal
	// Undecided is set when a hold ended with no decision.
	Undecided bool
	// Decided is the fix that ended a hold without the run going on. If it is approved, ResumeErr says why.
	Decided   *repair.Proposal
	ResumeErr error
}

// Run words a result together with what was done about it.
func Run(r *replay.Result, f FollowUp) Text {
	t := Result(r)
	t.Written = strings.Join(append([]string{t.Written}, f.notes()...), " ")
	switch {
	case f.ResumeErr != nil:
		const stuck = "Fix %s is approved, but the run cannot go on: %s. Run it again."
		t.Next = fmt.Sprintf(stuck, f.Decided.ID, clause(f.ResumeErr))
	case f.Decided != nil:
		t.Next = fmt.Sprintf("Fix %s is %s. %s", f.Decided.ID, f.Decided.State, showItYourself)
	case f.Taught != nil:
		t.Next = Proposed(f.Taught)
	case f.Proposal != nil && r.Outcome == replay.Reconcile:
		t.Next = nextForProposal(f.Proposal) + " " + t.Next
	case f.Proposal != nil:
		t.Next = nextForProposal(f.Proposal)
	}
	return t
}

// notes are the sentences that follow what is known of the database.
func (f FollowUp) notes() (notes []string) {
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	if f.RestartErr != nil {
		add("It could not be started again: %s.", Error(f.RestartErr))
	}
	for _, p := range f.Reverted {
		add("Fix %s was taken out again, because %s.", p.ID, lastDecision(p).Reason)
	}
	if f.Refusal != nil && !errors.Is(f.Refusal, repair.ErrNothingChanged) {
		add("No fix is proposed: %s.", clause(f.Refusal))
	}
	if f.PolicyErr != nil {
		add("No policy was used: %s.", Error(f.PolicyErr))
	}
	for _, unused := range f.Unused {
		add("Policy %s was not used: %s.", unused.Name, Error(unused.Err))
	}
	if f.Proposal != nil && f.Proposal.State == repair.NeedsBand {
		add("The fix is refused for now: %s.", repair.ErrNoBand)
	}
	if f.Undecided {
		add("The hold ended with no decision.")
	}
	return notes
}

const showItYourself = "Show the step with `reprise teach`, or record the task again."

func nextForProposal(p *repair.Proposal) string {
	switch p.State {
	case repair.Canary:
		return fmt.Sprintf("Fix %s was applied under %s. Run it again.", p.ID, lastDecision(p).By)
	case repair.Rejected:
		return fmt.Sprintf("The fix for this, %s, was rejected. %s", p.ID, showItYourself)
	case repair.NeedsBand:
		return fmt.Sprintf("Run `reprise review` to teach a band for fix %s: %s.", p.ID, p.Summary())
	}
	return Proposed(p)
}

// Proposed tells a person of a new proposal.
func Proposed(p *repair.Proposal) string {
	untried := ""
	if p.Untried {
		untried = " That click has not been tried."
	}
	return fmt.Sprintf("Proposed fix %s: %s.%s Run `reprise review` to decide.", p.ID, p.Summary(), untried)
}

func lastDecision(p *repair.Proposal) repair.Decision { return p.Decisions[len(p.Decisions)-1] }
