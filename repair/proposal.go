package repair

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// State is where a proposal stands.
type State string

// The states.
const (
	Pending  State = "pending"
	Unbanded State = "needs_band" // it cannot be approved until a person teaches its identity band
	Canary   State = "canary"     // it is in the bundle, and its first runs are watched
	Adopted  State = "adopted"
	Rejected State = "rejected"
	Reverted State = "reverted"
	Stale    State = "stale" // the bundle has changed since it was made
)

// Open reports whether a proposal waits for a person.
func (s State) Open() bool { return s == Pending || s == Unbanded }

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

// Proposal is a fix that has been admitted, probed and challenged.
type Proposal struct {
	// ID follows from the bundle and the fix, so the same stop seen again gives the same one.
	ID       string    `json:"id"`
	Revision int       `json:"revision"`
	State    State     `json:"state"`
	Created  time.Time `json:"created"`
	// Bundle is the folder's absolute path.
	Bundle string `json:"bundle"`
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
	// Untried is set when a new click was not made, because it might have done something.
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
	// Edit is the position in Proposal.Edits of the step that acts on the element.
	Edit int `json:"edit"`
}

// TouchesSave reports whether the fix changes or adds a step that saves.
func (p *Proposal) TouchesSave() bool {
	return slices.ContainsFunc(p.Edits, func(e bundles.Edit) bool { return e.New.Saves != "" })
}

func identify(dir string, before, after bundles.Digest) string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s", dir, before, after)))
}

// Applied returns a bundle with the fix in it.
func (p *Proposal) Applied(before *bundles.Bundle) (*bundles.Bundle, error) {
	after, err := before.Declaring(p.Additions.Params)
	if err == nil {
		after, err = after.Edited(p.Edits)
	}
	if err != nil || len(p.Additions.Contracts) == 0 {
		return after, err
	}
	return after.With(p.Additions.Contracts)
}
