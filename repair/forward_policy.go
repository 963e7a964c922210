package repair

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Policy is a standard change: a person's signed approval, in advance, of some classes of fix.
type Policy struct {
	Version int `yaml:"version" json:"version"`
	// Expires is the last day on which it holds, in UTC.
	Expires string `yaml:"expires" json:"expires"`
	// Flows are bundles, each by its folder's name or absolute path.
	Flows []string `yaml:"flows" json:"flows"`
	Allow []Class  `yaml:"allow" json:"allow"`
	// Dialogs are the titles of the notices that may be dismissed.
	Dialogs []string `yaml:"dialogs" json:"dialogs,omitempty"`

	end time.Time
}

var standardClasses = []Class{Relabel, Move, MenuPath, Dialog}

// ParsePolicy reads a policy file. Messages call it by name.
func ParsePolicy(name string, data []byte) (*Policy, error) {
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
	case len(p.Allow) == 0 || slices.ContainsFunc(p.Allow, func(c Class) bool { return !slices.Contains(standardClasses, c) }):
		return nil, doc.Errorf("allow", "allow takes one or more of %v", standardClasses)
	case slices.Contains(p.Allow, Dialog) != (len(p.Dialogs) > 0):
		return nil, doc.Errorf("allow", "dialog under allow and a list of titles under dialogs go together")
	}
	p.end = last.AddDate(0, 0, 1)
	return &p, nil
}

func (p *Policy) names(bundle string) bool {
	return slices.ContainsFunc(p.Flows, func(flow string) bool {
		return filepath.Clean(flow) == bundle || flow == filepath.Base(bundle)
	})
}

// covers returns nil when the policy names all that a fix does.
func (p *Policy) covers(fix *Proposal) error {
	if len(fix.Classes) == 0 {
		return errors.New("the fix is of no class that a policy can name")
	}
	for _, class := range fix.Classes {
		if !slices.Contains(p.Allow, class) {
			return fmt.Errorf("it does not allow a fix of the class %s", class)
		}
	}
	for _, e := range fix.Edits {
		if e.Old == nil && e.New.If != nil && !slices.ContainsFunc(p.Dialogs, func(title string) bool {
			return e.New.If.Name != "" && target.Fold(title) == target.Fold(e.New.If.Name)
		}) {
			return fmt.Errorf("it does not name the %s", e.New.If)
		}
	}
	return nil
}

// needsPerson says why no policy at all may approve a fix. Earlier are its bundle's proposals.
func needsPerson(fix *Proposal, profile replay.Profile, earlier []*Proposal) error {
	switch {
	case profile == replay.Regulated:
		return errors.New("under the regulated profile only a person approves a fix")
	case fix.TouchesSave() || slices.ContainsFunc(fix.Edits, aimsAtSave):
		return errors.New("only a person approves a fix that touches the save")
	case fix.Basis.NeedsPerson():
		return errors.New("only a person approves a click that was admitted on a record check")
	case fix.Guess:
		return errors.New("only a person approves a guess")
	case fix.Untried:
		return errors.New("only a person approves a click that was not tried")
	}
	for _, old := range earlier {
		reverted := slices.ContainsFunc(old.Decisions, func(d Decision) bool { return d.State == Reverted })
		if reverted && !old.State.Applied() && old.sharesStep(fix) {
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

// sharesStep reports whether two fixes concern one step. Steps move as others are added, so a step is
// known by any target that it has had as well as by its place.
func (p *Proposal) sharesStep(other *Proposal) bool {
	for _, a := range p.Edits {
		for _, b := range other.Edits {
			if a.Place == b.Place || slices.ContainsFunc(targetsOf(a), func(t *bundles.Target) bool {
				return t != nil && slices.ContainsFunc(targetsOf(b), t.Equal)
			}) {
				return true
			}
		}
	}
	return false
}

func targetsOf(e bundles.Edit) []*bundles.Target {
	targets := []*bundles.Target{e.New.Target(), e.New.Was}
	if e.Old != nil {
		targets = append(targets, e.Old.Target())
	}
	return targets
}
