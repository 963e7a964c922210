package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/source"
)

// saveFinder says which actions of a demonstration are saves, and gives each the changes that are its own.
type saveFinder struct {
	capture *Capture
	demo    Demonstration
	// actions are the saves, in order.
	actions []int
	// homeless are the entered values that only bookkeeping holds, which is then where they are saved.
	homeless []string
}

// findSaves works on a capture that is the caller's own, since it moves changes between actions.
func findSaves(capture *Capture, d Demonstration) *saveFinder {
	f := &saveFinder{capture: capture, demo: d}
	f.findByValues()
	if f.actions == nil {
		f.findLast()
	}
	for n := 0; n < len(f.actions); n++ {
		f.gatherParents(n)
		f.gatherEarlier(n)
		f.gatherLater(n)
	}
	return f
}

func (f *saveFinder) mayBeSave(action int) bool {
	return len(f.capture.Actions[action].Changes) > 0 && !slices.Contains(f.demo.SignIns, action)
}

// substance lists an action's changes that are no bookkeeping.
func (f *saveFinder) substance(action int) []source.Change {
	return filter(f.capture.Actions[action].Changes, func(c source.Change) bool {
		return !f.capture.habits.isBookkeeping(c)
	})
}

// findByValues finds the actions that wrote something entered, and those that a person marked. Bookkeeping counts
// only for a value that nothing else holds, and never in an action that picks a record, whose search it may note.
func (f *saveFinder) findByValues() {
	housed := map[string]bool{}
	noted := map[string]int{}
	for action, diff := range f.capture.Actions {
		if !f.mayBeSave(action) {
			continue
		}
		s := newStudy(f.capture, f.demo, action)
		saves := slices.Contains(f.capture.habits.marked, action) && f.substance(action) != nil
		for _, c := range diff.Changes[:min(len(diff.Changes), mostGathered)] {
			for _, name := range s.enteredIn(c) {
				if !f.capture.habits.isBookkeeping(c) {
					housed[name] = true
					saves = true
				} else if !slices.Contains(f.demo.Selects, action) {
					noted[name] = action
				}
			}
		}
		if saves {
			f.actions = append(f.actions, action)
		}
	}
	maps.DeleteFunc(noted, func(name string, action int) bool {
		return housed[name] || f.actions != nil && !slices.Contains(f.actions, action)
	})
	f.homeless = slices.Sorted(maps.Keys(noted))
	f.actions = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(f.actions, maps.Values(noted)))))
}

// findLast is for a task of which no typed value is saved as it is. Its purpose is then its last write, and a
// command's sooner than any other.
func (f *saveFinder) findLast() {
	for _, commandsOnly := range []bool{true, false} {
		for action := len(f.capture.Actions) - 1; action >= 0 && f.actions == nil; action-- {
			suits := slices.Contains(f.demo.Commands, action) ||
				!commandsOnly && !slices.Contains(f.demo.Selects, action)
			if suits && f.mayBeSave(action) && f.substance(action) != nil {
				f.actions = []int{action}
			}
		}
	}
}

func (f *saveFinder) sameRow(a, b source.Change) bool {
	table := f.capture.schema().table(a.Table)
	return a.Table == b.Table && len(table.Key) > 0 && table.SameRow(a.Row(), b.Row())
}

// start gives the first of the actions that lead up to a save.
func (f *saveFinder) start(n int) int {
	if n == 0 {
		return 0
	}
	return f.actions[n-1] + 1
}

// gatherParents gives a save the rows that its steps added on the way and that its own refer to, such as a header
// that opening the form made.
func (f *saveFinder) gatherParents(n int) {
	save := f.actions[n]
	for action := save - 1; action >= f.start(n); action-- {
		for _, made := range f.substance(action) {
			refers := func(c source.Change) bool { return f.capture.schema().refers(c, made) }
			same := func(c source.Change) bool { return f.sameRow(c, made) }
			own := f.substance(save)
			if made.Inserted() && f.mayBeSave(action) && slices.ContainsFunc(own, refers) &&
				!slices.ContainsFunc(own, same) {
				f.moveRow(made, action, save)
			}
		}
	}
}

// moveRow makes a new row a later action's, as the actions in between left it.
func (f *saveFinder) moveRow(made source.Change, from, to int) {
	same := func(c source.Change) bool { return f.sameRow(c, made) }
	for action := from; action < to; action++ {
		changes := &f.capture.Actions[action].Changes
		if i := slices.IndexFunc(*changes, same); i >= 0 && !(*changes)[i].Deleted() {
			made.After = (*changes)[i].After
			*changes = slices.Delete(*changes, i, i+1)
		}
	}
	f.capture.Actions[to].Changes = slices.Insert(f.capture.Actions[to].Changes, 0, made)
}

// gatherEarlier gives a save's rows the state that they had when its steps began, since that is what a check sees.
// A draft that opening the form made is then a new row.
func (f *saveFinder) gatherEarlier(n int) {
	first := f.start(n)
	own := &f.capture.Actions[f.actions[n]].Changes
	for action := f.actions[n] - 1; action >= first; action-- {
		for _, earlier := range f.capture.Actions[action].Changes {
			i := slices.IndexFunc(*own, func(c source.Change) bool { return c.Updated() && f.sameRow(c, earlier) })
			if i >= 0 && f.mayBeSave(action) && !earlier.Deleted() && !f.capture.habits.isBookkeeping((*own)[i]) {
				(*own)[i].Before = earlier.Before
			}
		}
	}
	*own = slices.DeleteFunc(*own, func(c source.Change) bool { return maps.Equal(c.Before, c.After) })
}

// gatherLater looks at what came after a save to the rows that it wrote. A blank that was filled in at once, or a
// row added under a new one, is the save's own late work. Any other change that a command made is a further save.
func (f *saveFinder) gatherLater(n int) {
	save := f.actions[n]
	for action := save + 1; action < len(f.capture.Actions) && !slices.Contains(f.actions, action); action++ {
		changes := &f.capture.Actions[action].Changes
		if action == save+1 && !slices.Contains(f.demo.Commands, action) {
			*changes = slices.DeleteFunc(*changes, func(c source.Change) bool {
				return f.absorb(save, c, fillsBlanks(c))
			})
		}
		concerns := func(c source.Change) bool {
			return slices.ContainsFunc(f.substance(save), func(own source.Change) bool {
				return f.sameRow(c, own) || f.capture.schema().refers(c, own)
			})
		}
		if slices.Contains(f.demo.Commands, action) && slices.ContainsFunc(f.substance(action), concerns) {
			f.actions = slices.Insert(f.actions, n+1, action)
			return
		}
	}
	if save == len(f.capture.Actions)-1 {
		f.capture.Idle = slices.DeleteFunc(f.capture.Idle, func(c source.Change) bool {
			return f.absorb(save, c, true)
		})
	}
}

func fillsBlanks(c source.Change) bool {
	return !slices.ContainsFunc(c.Columns(), func(column string) bool {
		_, isMoment := source.Moment(c.Before[column])
		return c.Before[column].Text != "" && !isMoment
	})
}

// absorb makes a later change part of a save, and reports whether it is one. An update is only if it may be.
func (f *saveFinder) absorb(save int, later source.Change, mayUpdate bool) bool {
	own := &f.capture.Actions[save].Changes
	for i, c := range *own {
		switch {
		case f.capture.habits.isBookkeeping(c) || f.capture.habits.isBookkeeping(later):
		case later.Updated() && mayUpdate && f.sameRow(c, later) && maps.Equal(c.After, later.Before):
			(*own)[i].After = later.After
			return true
		case later.Inserted() && c.Inserted() && f.capture.schema().refers(later, c):
			*own = append(*own, later)
			return true
		}
	}
	return false
}
