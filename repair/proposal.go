package repair

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// State is where a proposal stands.
type State string

// The states.
const (
	Pending   State = "pending"
	NeedsBand State = "needs_band" // it cannot be approved until a person teaches its identity band
	Canary    State = "canary"     // it is in the bundle, and its first runs are watched
	Adopted   State = "adopted"
	Rejected  State = "rejected"
	Reverted  State = "reverted"
	Stale     State = "stale" // the bundle has changed since it was made
)

// Open reports whether a proposal waits for a person.
func (s State) Open() bool { return s == Pending || s == NeedsBand }

// Applied reports whether a proposal is in its bundle.
func (s State) Applied() bool { return s == Canary || s == Adopted }

// Class is a kind of change that a fix makes.
type Class string

// The classes.
const (
	Relabel      Class = "relabel" // a step's target has another label or role
	Move         Class = "move"    // it is elsewhere, perhaps behind a tab or a section
	MenuPath     Class = "menu_path"
	Dialog       Class = "dialog" // a notice is dismissed
	Confirmation Class = "confirmation"
	Expectation  Class = "expectation"
	NewClick     Class = "click" // any other click, which someone taught
	NewField     Class = "field"
)

// Proposal is what a person approves: a fix, which is some edits to a bundle, with its checks and its evidence.
type Proposal struct {
	// ID follows from the bundle and the fix, so the same stop seen again gives the same one.
	ID       string    `json:"id"`
	Revision int       `json:"revision"`
	State    State     `json:"state"`
	Created  time.Time `json:"created"`
	// Bundle is the folder's absolute path.
	Bundle string `json:"bundle"`
	// Route is the way through it on which the edits' places lie.
	Route bundles.Route `json:"route,omitzero"`
	// Before and After are the bundle's digests, which an approval binds.
	Before bundles.Digest `json:"before"`
	After  bundles.Digest `json:"after"`

	// Stop says why the run stopped, and Dialog holds the full text of any dialog concerned.
	Stop   string   `json:"stop"`
	Dialog []string `json:"dialog,omitempty"`
	// Changes is the fix in words, a line for each.
	Changes   []string       `json:"changes"`
	Edits     []bundles.Edit `json:"edits"`
	Additions Additions      `json:"additions,omitzero"`
	Classes   []Class        `json:"classes"`
	Basis     Basis          `json:"basis"`
	// Resume is where a held run goes on, in the fixed flow.
	Resume bundles.Place `json:"resume"`
	// Untried is set when a new click was not made. No button is pressed before approval.
	Untried bool `json:"untried"`
	// Guess is set when only its place says that a new target is the old one under another name.
	Guess  bool    `json:"guess"`
	Checks []Check `json:"checks"`

	// Runs are those that stopped here and wait on the fix.
	Runs      []string   `json:"runs"`
	Decisions []Decision `json:"decisions,omitempty"`
	// Successes counts the runs that have ended well since it was approved.
	Successes int `json:"successes"`

	// Evidence is large, and a list of proposals leaves it out.
	Evidence *Evidence `json:"-"`
}

// proposalID is the first four bytes of a hash: short enough to type.
func proposalID(bundle string, before, after bundles.Digest) string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s", bundle, before, after)))
}

// TouchesSave reports whether the fix changes or adds a step that saves or commits.
func (p *Proposal) TouchesSave() bool {
	return slices.ContainsFunc(p.Edits, func(e bundles.Edit) bool { return e.New.Sends() })
}

// Applied returns a bundle with the fix in it.
func (p *Proposal) Applied(before *bundles.Bundle) (*bundles.Bundle, error) {
	way, err := before.Along(p.Route)
	if err != nil {
		return nil, err
	}
	after, err := way.Declaring(p.Additions.Params)
	if err != nil {
		return nil, err
	}
	after, err = after.Edited(p.Edits)
	if err != nil || len(p.Additions.Contracts) == 0 {
		return after, err
	}
	return after.With(p.Additions.Contracts)
}

// FilesOf picks from a bundle the files that the fix changes.
func (p *Proposal) FilesOf(b *bundles.Bundle) bundles.Files {
	files := bundles.Files{bundles.FlowFile: b.Files[bundles.FlowFile]}
	for name := range p.Additions.Contracts {
		files[name] = b.Files[name]
	}
	return files
}

const weakensNothing = "no identity band, contract or save is weakened"

// prove applies the edits to a bundle, checks the result, and fills in all that follows from it. The checks of an
// earlier proof are replaced.
func (p *Proposal) prove(before *bundles.Bundle, values bundles.Values) error {
	after, err := p.Applied(before)
	if err != nil {
		return err
	}
	if err := Preserves(before, after); err != nil {
		return err
	}
	p.Before = before.Digest()
	p.After = after.Digest()
	p.Changes = p.inWords()
	if title := before.Way().Title(&before.Whole().Flow); title != "" && len(p.Changes) > 0 {
		p.Changes[0] = "in " + title + ", " + p.Changes[0]
	}
	if i := slices.IndexFunc(p.Checks, func(c Check) bool { return c.Name == weakensNothing }); i >= 0 {
		p.Checks = p.Checks[:i]
	}
	p.Checks = append(p.Checks, Check{Name: weakensNothing, Passed: true})
	if p.State == NeedsBand {
		return nil // It is challenged once it has its band.
	}
	for _, view := range p.Evidence.Live {
		if view.Edit == noEdit {
			continue
		}
		step := p.Edits[view.Edit].New
		for _, check := range challenge(&after.Flow, step, view, values) {
			if !check.Passed {
				return fmt.Errorf("%s failed a challenge: %s", step, check.Name)
			}
			if !slices.Contains(p.Checks, check) {
				p.Checks = append(p.Checks, check)
			}
		}
	}
	return nil
}

// redact takes out all that came from the live screen or the run's values. Stop stands in for its reason.
func (p *Proposal) redact(stop string) {
	p.Evidence.Live = nil
	p.Evidence.Values = nil
	p.Dialog = nil
	p.Stop = stop
}

// Expire takes out every screen, once the proposal has been kept long enough. It can still be decided or reverted.
func (p *Proposal) Expire() {
	if p.Evidence == nil {
		p.Evidence = &Evidence{}
	}
	p.redact("The screen where the run stopped is no longer kept.")
	p.Evidence.Recorded = nil
}

// Teachable lists the positions in Evidence.Live of the clicks that the fix adds.
func (p *Proposal) Teachable() []int {
	var views []int
	for i, v := range p.Evidence.Live {
		if v.Edit != noEdit && p.Edits[v.Edit].Old == nil {
			views = append(views, i)
		}
	}
	return views
}

// SetBand gives one of the [Proposal.Teachable] clicks another band for what encloses it, and challenges the fix
// again. What the click's band holds of the record stays.
func (p *Proposal) SetBand(before *bundles.Bundle, view int, band bundles.Band) error {
	switch {
	case !slices.Contains(p.Teachable(), view):
		return errors.New("only a new click's band can be taught")
	case len(band) == 0:
		return ErrNoBand
	case before.Digest() != p.Before:
		return errors.New("the bundle was edited after this fix was proposed")
	}
	step := p.Edits[p.Evidence.Live[view].Edit].New
	ofRecord := slices.DeleteFunc(step.Identity, func(t bundles.Target) bool {
		return !identifiesRecord(&before.Flow, &t)
	})
	step.Identity = append(ofRecord, band...)
	p.State = Pending
	return p.prove(before, bundles.NewValues(before.Flow.Params, p.Evidence.Values))
}

// identifiesRecord reports whether a flow picks or checks its record by a target.
func identifiesRecord(flow *bundles.Flow, t *bundles.Target) bool {
	return slices.ContainsFunc(flow.Steps, func(s bundles.Step) bool {
		return t.Equal(s.Target()) || !s.Dismisses() && inBand(s.Identity, t)
	})
}

// Summary is the fix in one line.
func (p *Proposal) Summary() string { return strings.Join(p.Changes, "; ") }

// Diff is the fix as lines of flow.yaml, marked with - and +.
func (p *Proposal) Diff() []string {
	var lines []string
	for _, e := range p.Edits {
		lines = append(lines, "@ "+e.String())
		lines = append(lines, diffOf(e)...)
	}
	for name, content := range p.Additions.Contracts {
		lines = append(lines, "@ "+name)
		for line := range strings.Lines(string(content)) {
			if p.Evidence != nil && !strings.Contains(string(p.Evidence.Files[name]), line) {
				lines = append(lines, "+ "+strings.TrimSuffix(line, "\n"))
			}
		}
	}
	return lines
}

func diffOf(e bundles.Edit) []string {
	var old, lines []string
	if e.Old != nil {
		old = e.Old.Lines("")
	}
	fresh := e.New.Lines("")
	for _, line := range old {
		if !slices.Contains(fresh, line) {
			lines = append(lines, "- "+line)
		}
	}
	for _, line := range fresh {
		if slices.Contains(old, line) {
			lines = append(lines, "  "+line)
		} else {
			lines = append(lines, "+ "+line)
		}
	}
	return lines
}

// inWords describes the fix for a person.
func (p *Proposal) inWords() []string {
	var lines, expectations []string
	for _, e := range p.Edits {
		s := e.New
		switch {
		case e.Old == nil && s.Saves != "":
			lines = append(lines, fmt.Sprintf("confirm the save with %q when the %s shows", s.Click.Name, s.If))
		case e.Old == nil && s.If != nil && s.Click != nil:
			lines = append(lines, fmt.Sprintf("click %q when the %s shows", s.Click.Name, s.If))
		case e.Old == nil:
			lines = append(lines, fmt.Sprintf("%s before %s", s, e.Place))
		case !s.Target().Equal(e.Old.Target()):
			line := fmt.Sprintf("at %s, use %s in place of %s", e.Place, s.Target(), e.Old.Target())
			if p.Guess {
				line += " (a guess from its place: check that it means the same)"
			}
			lines = append(lines, line)
		case s.Expect != nil:
			expectations = append(expectations, fmt.Sprintf("after %s, expect %s", e.Place, s.Expect))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Additions.Params)) {
		lines = append(lines, fmt.Sprintf("take the new parameter %s (%s)", name, p.Additions.Params[name].Type))
	}
	if len(p.Additions.Contracts) > 0 {
		lines = append(lines, "check in the database that it is stored")
	}
	return append(lines, expectations...)
}

// Additions are what a fix adds besides steps.
type Additions struct {
	Params map[string]bundles.Param `json:"params,omitempty"`
	// Contracts are files that now also check where the new parameters are stored.
	Contracts bundles.Files `json:"contracts,omitempty"`
}

// Check is one test that a fix was put to.
type Check struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
}

// Decision records who moved a proposal to a state, when and why.
type Decision struct {
	State  State     `json:"state"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason,omitempty"`
	// Before, After and Basis are what an approval was given for.
	Before bundles.Digest `json:"before,omitempty"`
	After  bundles.Digest `json:"after,omitempty"`
	Basis  Basis          `json:"basis,omitempty"`
}

// Evidence is what a person looks at, and what a proposal is checked on again.
type Evidence struct {
	// Files are those that the fix changes, as they were before.
	Files bundles.Files `json:"files"`
	// Values are the run's parameters, without secrets.
	Values map[string]string `json:"values,omitempty"`
	// Recorded is the target in the demonstration, where the bundle has it.
	Recorded *View `json:"recorded,omitempty"`
	// Live has a view for each step that the fix adds or re-targets. The regulated profile keeps none.
	Live []View `json:"live,omitempty"`
}

// View is one element on one screen.
type View struct {
	Screen *target.Screen `json:"screen"`
	Node   int            `json:"node"`
	// Picture is a PNG file of Area. It may be nil.
	Picture []byte        `json:"picture,omitempty"`
	Area    backends.Rect `json:"area"`
	// Edit is the position in Proposal.Edits of the step that acts on the element, or -1 if none does.
	Edit int `json:"edit"`
}

// noEdit is the Edit of a view that only shows where the run stood.
const noEdit = -1

// Store keeps proposals.
type Store interface {
	bundles.SharedStore
	// PutProposal adds a proposal whose Revision is zero, and else replaces that revision. It raises
	// Revision, or gives ErrConflict. A nil Evidence leaves the stored one as it is.
	PutProposal(ctx context.Context, p *Proposal) error
	// Proposal finds one, with its evidence, by its id or the start of it. It may give ErrNoProposal.
	Proposal(ctx context.Context, id string) (*Proposal, error)
	// Proposals lists them without their evidence, newest first. An empty bundle or no states picks all.
	Proposals(ctx context.Context, bundle string, states ...State) ([]*Proposal, error)
}

// Errors of a Store.
var (
	ErrConflict   = errors.New("someone else changed the proposal first")
	ErrNoProposal = errors.New("there is no such proposal")
)
