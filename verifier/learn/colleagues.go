package learn

import (
	"slices"

	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/verifier"
)

// place is a change's action and its position there.
type place struct{ action, change int }

func (e *Evidence) at(p place) verifier.Change { return e.Actions[p.action].Changes[p.change] }

func (e *Evidence) places() (all []place) {
	for action, diff := range e.Actions {
		for change := range diff.Changes {
			all = append(all, place{action, change})
		}
	}
	return all
}

func housekeeping(table string) bool {
	return logName().MatchString(table) || lexicon.SessionTable.Within(table)
}

// author gives the account that a row names for a change, when that was written with the change.
func (e *Evidence) author(c verifier.Change) verifier.Value {
	created, changed := e.authorColumns(c.Table)
	when := e.column(c.Table, lexicon.EditTimeColumn.Entries())
	switch {
	case c.Inserted() && slices.Contains(lexicon.CreatorColumn.Entries(), created):
		return c.After[created]
	case !c.Inserted() && !c.Deleted() && (c.Before[changed] != c.After[changed] || c.Before[when] != c.After[when]):
		return c.After[changed]
	}
	return verifier.Value{}
}

// sifter tells the demonstration's changes from those that colleagues made meanwhile.
type sifter struct {
	*Evidence
	studies []*study
	// holds lists the parameters in each change, outside the logs.
	holds map[place][]string
	// ours are the changes that are surely the demonstration's.
	ours []place
}

// withoutColleagues leaves out of the evidence what other people wrote, so that none of it is learned
// as an effect or as bookkeeping. The change that holds the most parameters is ours, and says who we are.
func (e *Evidence) withoutColleagues(d Demonstration) *Evidence {
	s := &sifter{Evidence: e, holds: map[place][]string{}}
	for action := range e.Actions {
		s.studies = append(s.studies, newStudy(e, d, action))
	}
	for _, p := range e.places() {
		if c, st := e.at(
			p,
		), s.studies[p.action]; !logName().MatchString(c.Table) &&
			!slices.Contains(d.SignIns, p.action) {
			params := slices.Concat(
				st.entered(),
				slices.DeleteFunc(slices.Clone(d.Params), func(p Param) bool { return !p.Selects }),
			)
			names := paramsOf(st.trace(c.Table, c.After, c.Columns(), params, 2))
			if !c.Inserted() {
				names = append(names, paramsOf(st.identify(c.Table, c.Before, params[len(st.entered()):], 1))...)
			}
			s.holds[p] = slices.Compact(slices.Sorted(slices.Values(names)))
		}
	}
	s.anchor()
	if len(s.ours) == 0 {
		return e
	}
	account := e.author(e.at(s.ours[0]))
	named := func(c verifier.Change) bool {
		author := e.author(c)
		// Account 0 is the application itself.
		return account.Text != "" && author.Text != "" && author != account && author.Text != "0"
	}
	sifted := *e
	sifted.crowded = e.busy() || s.strays(named)
	sifted.Actions = slices.Clone(e.Actions)
	for action := range sifted.Actions {
		sifted.Actions[action].Changes = nil
	}
	for _, p := range e.places() {
		if c := e.at(
			p,
		); housekeeping(c.Table) || slices.Contains(s.ours, p) ||
			!named(c) && (!sifted.crowded || s.tied(p)) {
			sifted.Actions[p.action].Changes = append(sifted.Actions[p.action].Changes, c)
		}
	}
	return &sifted
}

// anchor picks the fewest changes that hold the parameters between them. After the first, a change must
// be tied to one that is picked, or be the only one to hold some value.
func (s *sifter) anchor() {
	holders, covered := map[string]int{}, map[string]bool{}
	for _, names := range s.holds {
		for _, name := range names {
			holders[name]++
		}
	}
	for {
		best, most := place{}, 0
		for _, p := range s.places() {
			fresh := slices.DeleteFunc(slices.Clone(s.holds[p]), func(name string) bool { return covered[name] })
			if len(fresh) > most &&
				(len(s.ours) == 0 || s.tied(p) || slices.ContainsFunc(fresh, func(name string) bool { return holders[name] == 1 })) {
				best = p
				most = len(fresh)
			}
		}
		if most == 0 {
			return
		}
		s.ours = append(s.ours, best)
		for _, name := range s.holds[best] {
			covered[name] = true
		}
	}
}

// tied reports whether a change came with one of ours, and is to its child or to a row that it refers to.
func (s *sifter) tied(p place) bool {
	c := s.at(p)
	st := s.studies[p.action]
	return slices.ContainsFunc(s.ours, func(o place) bool {
		ours := s.at(o)
		return o.action == p.action &&
			(st.link(c, ours) != "" && (ours.Inserted() || len(s.holds[p]) > 1) || st.link(ours, c) != "")
	})
}

// strays reports whether records that are nothing to do with the task changed during several actions
// that saved nothing. That is how colleagues show who write too seldom to be seen in a moment's rest.
func (s *sifter) strays(named func(verifier.Change) bool) bool {
	const several = 3
	actions := map[int]bool{}
	for _, p := range s.places() {
		c := s.at(p)
		st := s.studies[p.action]
		saves := slices.ContainsFunc(s.ours, func(o place) bool { return o.action == p.action })
		if !saves && !housekeeping(c.Table) && !named(c) && len(s.holds[p]) == 0 &&
			!slices.Contains(st.SignIns, p.action) {
			actions[p.action] = true
		}
	}
	return len(actions) >= several
}
