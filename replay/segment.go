package replay

import (
	"slices"

	"github.com/reprise/reprise/bundles"
)

// segment is the steps under one record check: those that lead to a save, and after the last save the rest.
type segment struct {
	flow *bundles.Flow
	// save is nil where nothing is saved.
	save *bundles.Save
	// start is the index of the first step to do, and end is past the last.
	start, end int
}

// segmentsOf parts a way. What follows its last save is a segment of its own if it branches.
func segmentsOf(way *bundles.Bundle) []segment {
	flow := &way.Flow
	saves := flow.Saves()
	if len(saves) == 0 {
		return []segment{{flow: flow, end: len(flow.Steps)}}
	}
	segments := make([]segment, len(saves))
	for i := range saves {
		segments[i] = segment{flow: flow, save: &saves[i], start: saves[i].Start, end: saves[i].Last + 1}
	}
	last := &segments[len(segments)-1]
	if forks := way.Way().Forks; len(forks) > 0 && forks[len(forks)-1].Before >= last.end {
		return append(segments, segment{flow: flow, start: last.end, end: len(flow.Steps)})
	}
	last.end = len(flow.Steps)
	return segments
}

// upTo is the part of the segment that leads to a fork.
func (s segment) upTo(f bundles.Fork) segment {
	s.save = nil
	s.end = f.Before
	return s
}

// lastFork is the latest position at which a fork is the segment's own. None parts a save from what follows it.
func (s segment) lastFork() int {
	if s.save == nil {
		return s.end
	}
	return s.save.First
}

// onlySets reports whether the segment is all of its way, and gives nothing but its save.
func (s segment) onlySets() bool {
	gives := func(step bundles.Step) bool { return step.As != "" }
	return s.start == 0 && s.end == len(s.flow.Steps) && !slices.ContainsFunc(s.flow.Steps, gives)
}

// commits lists the indexes of the segment's steps that commit.
func (s segment) commits() []int {
	return slices.DeleteFunc(bundles.Commits(s.flow.Steps[:s.end]), func(i int) bool { return i < s.start })
}

// commitsBesidesSave reports whether the segment has a commit that is not all there is to its save.
func (s segment) commitsBesidesSave() bool {
	return slices.ContainsFunc(s.commits(), func(i int) bool { return i != s.save.Last })
}

// commitsAfterSave reports whether the segment goes on, past its save, to do something that no record check sees.
func (s segment) commitsAfterSave() bool {
	return slices.ContainsFunc(s.commits(), func(i int) bool { return i > s.save.Last })
}

func (s segment) hasLoop() bool {
	return slices.ContainsFunc(s.flow.Steps[s.start:s.end], func(step bundles.Step) bool { return step.Each != "" })
}

// plannedStep is one doing of a step, with the values for it.
type plannedStep struct {
	Position
	values bundles.Values
}

// plan lists the steps as they are to be done, those of a loop once for each line. A run that goes on
// inside a loop finishes the line that it stopped on, and does the later ones whole.
func (s segment) plan(values bundles.Values, stopped Position) []plannedStep {
	return slices.DeleteFunc(s.unrolled(values), func(p plannedStep) bool {
		if p.Item == 1 && s.flow.Steps[p.Step-1].SkipFirst {
			return true
		}
		if p.List != "" && p.List == stopped.List && p.Item != stopped.Item {
			return p.Item < stopped.Item
		}
		return p.Step <= s.start
	})
}

// unrolled lists all of the flow's steps up to the segment's end.
func (s segment) unrolled(values bundles.Values) []plannedStep {
	var steps []plannedStep
	add := func(i int, list string, values bundles.Values) {
		at := Position{Step: i + 1, Of: len(s.flow.Steps), List: list, Item: values.Item()}
		steps = append(steps, plannedStep{at, values})
	}
	loops := s.flow.Loops()
	for i := 0; i < s.end; i++ {
		found := slices.IndexFunc(loops, func(loop bundles.Loop) bool { return loop.Start == i })
		if found < 0 {
			add(i, "", values)
			continue
		}
		loop := loops[found]
		for n, line := range values.Items(loop.List) {
			lineValues := values.At(n+1, line)
			for j := loop.Start; j < loop.End; j++ {
				add(j, loop.List, lineValues)
			}
		}
		i = loop.End - 1
	}
	return steps
}
