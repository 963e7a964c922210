package repair

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/verdict"
)

// ErrNothingChanged says that the screen shows no change in the application that a fix could answer.
var ErrNothingChanged = errors.New("the screen shows nothing to repair")

// Source is where a fix comes from: [Search], [AgentClick], [AgentTarget], [Picked] or [Shown].
type Source interface {
	// addTo adds to the proposer's draft, and reports whether the fix is now complete.
	addTo(ctx context.Context, p *Proposer) (complete bool, err error)
}

// Proposer makes proposals for one request.
type Proposer struct {
	request Request
	draft   *draft
	// probe is nil unless the request is for a run that has just stopped.
	probe *probe
}

// NewProposer begins a fix. The backend takes the pictures of the evidence, and may be nil for [Shown], which
// brings its own.
func NewProposer(request Request, backend backends.Backend) *Proposer {
	p := &Proposer{
		request: request,
		draft:   &draft{Setting: request.Setting, backend: backend, goal: request.At, unmet: request.unmet},
	}
	if request.form != nil {
		p.probe = &probe{form: request.form, draft: p.draft}
	}
	return p
}

// Propose makes a proposal from a source, or says why there is none. It returns neither a proposal nor an error
// when an agent has more to teach; the next call then adds to the same fix. What is refused leaves the fix as it was.
//
// [Search] and [AgentClick] may open a tab, menu or section, so the caller watches the database meanwhile.
func (p *Proposer) Propose(ctx context.Context, source Source) (*Proposal, error) {
	before := p.draft.snapshot()
	proposal, err := p.propose(ctx, source)
	switch {
	case err != nil:
		p.draft.fix = before
	case proposal != nil:
		p.draft.fix = fix{}
	}
	return proposal, err
}

func (p *Proposer) propose(ctx context.Context, source Source) (*Proposal, error) {
	complete, err := source.addTo(ctx, p)
	if err != nil || !complete {
		return nil, err
	}
	return p.draft.proposal(p.request.Stop)
}

// errNotStopped refuses a source that acts on the application when the request did not come from RequestAt.
var errNotStopped = errors.New("no run has stopped on the application")

// Request says which step a proposal is wanted for. [RequestAt] makes one for a run that has just stopped; one
// that is filled in by hand serves for what a person picks or shows.
type Request struct {
	Setting
	// At is the step that must become possible, and Stop says why it is not.
	At   bundles.Place
	Stop string

	form  form
	cause driver.Cause
	// saveSent is set when the run stopped after it had sent its save.
	saveSent bool
	// unmet is the step before At, when that has acted and has not seen what it expects.
	unmet *bundles.Step
}

// RequestAt asks for a fix for an [Eligible] result, whose form is still on screen. Stop says why the run stopped.
func RequestAt(setting Setting, result *replay.Result, stop string) Request {
	setting.Values = result.Form.Values()
	r := Request{
		Setting:  setting,
		At:       result.Steps[len(result.Steps)-1].Place(),
		Stop:     stop,
		form:     result.Form,
		saveSent: result.Outcome == replay.Reconcile,
	}
	if result.Outcome == replay.Halted {
		r.cause = result.Stop.Cause
	}
	flow := &setting.Bundle.Flow
	if stopped := stepAt(flow, r.At); r.cause == driver.Unexpected && stopped.Value() == nil {
		r.unmet = stopped
		r.At = nextSureStep(flow, r.At)
	}
	return r
}

// Choices lists the elements of a screen that could be the step's target, likeliest first.
func (r Request) Choices(screen *target.Screen) []int {
	goal := stepAt(&r.Bundle.Flow, r.At)
	if goal.Target() == nil {
		return nil
	}
	scores := map[int]float64{}
	if from, ok := originOf(r.Bundle, goal, screen); ok {
		for _, c := range candidates(goal, from, screen) {
			scores[c.node] = c.score
		}
	}
	role := landmark(goal.Target()).Role
	choices := slices.DeleteFunc(screen.ShowingControls(), func(i int) bool {
		now := screen.Nodes[i]
		was := backends.Node{Role: role, State: now.State &^ backends.Expandable}
		return !interchangeable(goal, was, now)
	})
	slices.SortStableFunc(choices, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return choices
}

// Eligible reports whether a run stopped in a way that a change in the application could explain. That is
// a halted run, or one whose save a dialog has interrupted with the database unchanged. It is never the
// wrong record, a locked screen or any other possible write.
func Eligible(r *replay.Result) bool {
	switch r.Outcome {
	case replay.Halted:
		return r.Stop != nil && slices.Contains(haltCauses, r.Stop.Cause)
	case replay.Reconcile:
		interrupted := r.Stop == nil || slices.Contains(interruptionCauses, r.Stop.Cause)
		return interrupted && r.Saves == repairedSave && len(r.Checks) == 1 && onlyUnwritten(r.Checks[0])
	}
	return false
}

// The causes that a change in the application can give a halt, and a save that is interrupted.
var (
	haltCauses = []driver.Cause{
		driver.Missing, driver.Ambiguous, driver.Covered, driver.Unexpected, driver.NewField,
	}
	interruptionCauses = []driver.Cause{driver.Missing, driver.Covered, driver.Unexpected}
)

// onlyUnwritten reports whether a check found nothing amiss but that the write is not there.
func onlyUnwritten(check *verifier.Result) bool {
	other := func(reason verdict.Reason) bool { return reason.Cause != verdict.NotWritten }
	return check.Verdict == verifier.Uncertain && !slices.ContainsFunc(check.Reasons, other)
}

// repairedSave is the position among a flow's saves of the only one that repair considers: the first. Its band
// says which record is the right one, also at a stop further on, and only it can gain a confirmation.
const repairedSave = 0

// saveOf returns the repaired save and its identity band. It is false for a flow with no save.
func saveOf(flow *bundles.Flow) (bundles.Save, bundles.Band, bool) {
	saves := flow.Saves()
	if len(saves) <= repairedSave {
		return bundles.Save{}, nil, false
	}
	save := saves[repairedSave]
	return save, flow.Steps[save.First].Identity, true
}

// stepAt is the step at a place, or nil past the end.
func stepAt(flow *bundles.Flow, place bundles.Place) *bundles.Step {
	if steps := flow.List(place); place.Index < len(steps) {
		return &steps[place.Index]
	}
	return nil
}

// nextSureStep is the place of the next step that has no condition.
func nextSureStep(flow *bundles.Flow, place bundles.Place) bundles.Place {
	for {
		place.Index++
		if place.Setup && stepAt(flow, place) == nil {
			place = bundles.Place{}
		}
		if s := stepAt(flow, place); s == nil || s.If == nil {
			return place
		}
	}
}

// allSteps yields the setup steps and then the task's own, each with its place.
func allSteps(flow *bundles.Flow) iter.Seq2[bundles.Place, *bundles.Step] {
	return func(yield func(bundles.Place, *bundles.Step) bool) {
		for _, setup := range []bool{true, false} {
			steps := flow.List(bundles.Place{Setup: setup})
			for i := range steps {
				if !yield(bundles.Place{Setup: setup, Index: i}, &steps[i]) {
					return
				}
			}
		}
	}
}
