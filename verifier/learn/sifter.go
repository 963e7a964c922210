package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
)

// fewestStrayActions is how many actions that saved nothing must have seen unrelated records change, for the
// database to count as busy, and so for only related rows to be guarded. One or two may be the application's
// own doing, as when opening a record marks it; from three on, it is taken for colleagues at work.
const fewestStrayActions = 3

// systemAccount is how an application signs what it writes for itself, which is no colleague's doing.
const systemAccount = "0"

// place is a change's action and its position there.
type place struct{ action, change int }

// sifter tells the demonstration's changes from those that colleagues made meanwhile.
type sifter struct {
	capture *Capture
	demo    Demonstration
	schema  schema
	places  []place
	// params lists the parameters in each change, outside the logs.
	params map[place][]string
	// ours are the changes that are surely the demonstration's, and account is who made the first.
	ours    []place
	account source.Value
}

// withoutColleagues leaves out of a capture what other people wrote, so that none of it is learned
// as an effect or as bookkeeping. The change that holds the most parameters is ours, and says who we are.
func withoutColleagues(capture *Capture, d Demonstration) *Capture {
	s := &sifter{capture: capture, demo: d, schema: capture.schema(), params: map[place][]string{}}
	s.traceParams()
	s.pickOurs()
	if len(s.ours) == 0 {
		return capture
	}
	s.account = s.author(s.at(s.ours[0]))

	sifted := *capture
	sifted.crowded = capture.busy() || s.strayActions() >= fewestStrayActions
	sifted.Actions = slices.Clone(capture.Actions)
	for action := range sifted.Actions {
		sifted.Actions[action].Changes = nil
	}
	for _, p := range s.places {
		if s.keeps(p, sifted.crowded) {
			sifted.Actions[p.action].Changes = append(sifted.Actions[p.action].Changes, s.at(p))
		}
	}
	return &sifted
}

func (s *sifter) at(p place) source.Change { return s.capture.Actions[p.action].Changes[p.change] }

func (s *sifter) author(c source.Change) source.Value { return s.schema.author(c.Table).Wrote(c) }

// traceParams finds the parameters that each change wrote, or that name its row.
func (s *sifter) traceParams() {
	selectors := s.demo.selectors()
	all := slices.Concat(s.demo.entered(), selectors)
	for action, diff := range s.capture.Actions {
		t := tracer{schema: s.schema, changes: diff.Changes, referred: s.capture.Referred}
		for i, c := range diff.Changes {
			p := place{action, i}
			s.places = append(s.places, p)
			if bookkeeping.IsLog(c.Table) || slices.Contains(s.demo.SignIns, action) {
				continue
			}
			names := t.traceChange(c, all, farthestLink).Params()
			if !c.Inserted() {
				names = append(names, t.identify(c.Table, c.Before, selectors, nearestLink).Params()...)
			}
			s.params[p] = slices.Compact(slices.Sorted(slices.Values(names)))
		}
	}
}

// pickOurs picks the fewest changes that hold the parameters between them. After the first, a change must
// be tied to one that is picked, or be the only one to hold some value.
func (s *sifter) pickOurs() {
	holders := map[string]int{}
	for _, names := range s.params {
		for _, name := range names {
			holders[name]++
		}
	}
	heldOnce := func(name string) bool { return holders[name] == 1 }
	covered := map[string]bool{}
	for {
		var best place
		most := 0
		for _, p := range s.places {
			fresh := filter(s.params[p], func(name string) bool { return !covered[name] })
			if len(fresh) > most && (len(s.ours) == 0 || s.tied(p) || slices.ContainsFunc(fresh, heldOnce)) {
				best = p
				most = len(fresh)
			}
		}
		if most == 0 {
			return
		}
		s.ours = append(s.ours, best)
		for _, name := range s.params[best] {
			covered[name] = true
		}
	}
}

// tied reports whether a change came with one of ours, and is to its child or to a row that it refers to.
// An old record has other people's children too, so its child must hold more than one parameter.
func (s *sifter) tied(p place) bool {
	c := s.at(p)
	return slices.ContainsFunc(s.ours, func(o place) bool {
		if o.action != p.action {
			return false
		}
		ours := s.at(o)
		isChild := s.schema.refers(c, ours) && (ours.Inserted() || len(s.params[p]) > 1)
		return isChild || s.schema.refers(ours, c)
	})
}

// byColleague reports whether a row names another account than ours for its change.
func (s *sifter) byColleague(c source.Change) bool {
	author := s.author(c)
	return s.account.Text != "" && author.Text != "" && author != s.account && author.Text != systemAccount
}

func (s *sifter) keeps(p place, crowded bool) bool {
	switch c := s.at(p); {
	case bookkeeping.IsHousekeeping(c.Table) || slices.Contains(s.ours, p):
		return true
	case s.byColleague(c):
		return false
	}
	return !crowded || s.tied(p)
}

// strayActions counts the actions that saved nothing, and during which records changed that are nothing to
// do with the task. That is how colleagues show who write too seldom to be seen in a moment's rest.
func (s *sifter) strayActions() int {
	actions := map[int]bool{}
	for _, p := range s.places {
		saves := slices.ContainsFunc(s.ours, func(o place) bool { return o.action == p.action })
		if saves || slices.Contains(s.demo.SignIns, p.action) {
			continue
		}
		if c := s.at(p); !bookkeeping.IsHousekeeping(c.Table) && !s.byColleague(c) && len(s.params[p]) == 0 {
			actions[p.action] = true
		}
	}
	return len(actions)
}
