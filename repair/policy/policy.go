package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Policy is a standard change: a person's signed approval, in advance, of some classes of fix.
type Policy struct {
	Version int `yaml:"version" json:"version"`
	// Expires is the last day on which it holds, in UTC.
	Expires string `yaml:"expires" json:"expires"`
	// Flows are bundles, each by its folder's name or absolute path.
	Flows []string       `yaml:"flows" json:"flows"`
	Allow []repair.Class `yaml:"allow" json:"allow"`
	// Dialogs are the titles of the notices that may be dismissed.
	Dialogs []string `yaml:"dialogs" json:"dialogs,omitempty"`
	// Buttons are the labels that may be pressed in those notices.
	Buttons []string `yaml:"buttons" json:"buttons,omitempty"`

	// end is the first moment at which it no longer holds.
	end time.Time
}

// standardClasses are those that a policy may allow.
var standardClasses = []repair.Class{repair.Relabel, repair.Move, repair.MenuPath, repair.Dialog}

func nonStandard(class repair.Class) bool { return !slices.Contains(standardClasses, class) }

// Parse reads a policy file. Messages call it by name.
func Parse(name string, data []byte) (*Policy, error) {
	var p Policy
	doc, err := strictyaml.Decode(name, data, &p)
	if err != nil {
		return nil, err
	}
	last, undated := time.Parse(time.DateOnly, p.Expires)
	switch {
	case p.Version != 1:
		return nil, doc.Errorf("version", "version must be 1")
	case undated != nil:
		return nil, doc.Errorf("expires", "expires must be a date such as 2027-06-30")
	case len(p.Flows) == 0:
		return nil, doc.Errorf("flows", "flows must name at least one bundle")
	case len(p.Allow) == 0 || slices.ContainsFunc(p.Allow, nonStandard):
		return nil, doc.Errorf("allow", "allow takes one or more of %v", standardClasses)
	case slices.Contains(p.Allow, repair.Dialog) != (len(p.Dialogs) > 0):
		return nil, doc.Errorf("allow", "dialog under allow and a list of titles under dialogs go together")
	}
	p.end = last.AddDate(0, 0, 1)
	return &p, nil
}

func names(list []string, label string) bool {
	same := func(named string) bool { return target.Fold(named) == target.Fold(label) }
	return label != "" && slices.ContainsFunc(list, same)
}

func (p *Policy) namesFlow(bundle string) bool {
	return slices.ContainsFunc(p.Flows, func(flow string) bool {
		return filepath.Clean(flow) == bundle || flow == filepath.Base(bundle)
	})
}

// covers returns nil when the policy names all that a fix does.
func (p *Policy) covers(proposal *repair.Proposal) error {
	if len(proposal.Classes) == 0 {
		return errors.New("the fix is of no class that a policy can name")
	}
	for _, class := range proposal.Classes {
		if !slices.Contains(p.Allow, class) {
			return fmt.Errorf("it does not allow a fix of the class %s", class)
		}
	}
	for _, e := range proposal.Edits {
		switch {
		case e.Old != nil || e.New.If == nil:
		case !names(p.Dialogs, e.New.If.Name):
			return fmt.Errorf("it does not name the %s", e.New.If)
		case !names(p.Buttons, e.New.Target().Name):
			return fmt.Errorf("it does not name %q under buttons", e.New.Target().Name)
		}
	}
	return nil
}

// needsPerson says why no policy at all may approve a proposal. Earlier are its bundle's proposals.
func needsPerson(proposal *repair.Proposal, profile replay.Profile, earlier []*repair.Proposal) error {
	switch {
	case !profile.AllowsStandardChanges():
		return errors.New("under the regulated profile only a person approves a fix")
	case proposal.TouchesSave() || slices.ContainsFunc(proposal.Edits, aimsAtSave):
		return errors.New("only a person approves a fix that touches the save")
	case proposal.Basis.NeedsPerson():
		return errors.New("only a person approves a click that was admitted on a record check")
	case proposal.Guess:
		return errors.New("only a person approves a guess")
	case proposal.Untried && !slices.Equal(proposal.Classes, []repair.Class{repair.Dialog}):
		return errors.New("only a person approves a click that was not tried")
	}
	for _, old := range earlier {
		reverted := slices.ContainsFunc(old.Decisions, func(d repair.Decision) bool {
			return d.State == repair.Reverted
		})
		if reverted && !old.State.Applied() && shareStep(old, proposal) {
			return fmt.Errorf("fix %s of this step was reverted, so the step needs a person again", old.ID)
		}
	}
	return nil
}

// aimsAtSave catches a save that the flow does not mark as one, as when it was recorded with no database.
func aimsAtSave(e bundles.Edit) bool {
	if e.Old == nil || e.New.Click == nil || e.New.Click.Equal(e.Old.Click) {
		return false
	}
	return target.ReadsAsSave(e.New.Click.Name) || target.ReadsAsSave(e.Old.Click.Name)
}

// shareStep reports whether two proposals concern one step.
func shareStep(a, b *repair.Proposal) bool {
	return slices.ContainsFunc(a.Edits, func(e bundles.Edit) bool {
		return slices.ContainsFunc(b.Edits, func(other bundles.Edit) bool { return sameStep(e, other) })
	})
}

// sameStep knows a step by any target that it has had as well as by its place, since steps move as others are added.
func sameStep(a, b bundles.Edit) bool {
	shared := func(t *bundles.Target) bool { return t != nil && slices.ContainsFunc(targetsOf(b), t.Equal) }
	return a.Place == b.Place || slices.ContainsFunc(targetsOf(a), shared)
}

func targetsOf(e bundles.Edit) []*bundles.Target {
	targets := []*bundles.Target{e.New.Target(), e.New.Was}
	if e.Old != nil {
		targets = append(targets, e.Old.Target())
	}
	return targets
}
