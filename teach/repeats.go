package teach

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// repeat is steps that were done several times over, with other values.
type repeat struct {
	// turns hold the same steps in the same order.
	turns [][]*draft
	// links lead from each turn to the next, when the first turn needed none, as "Add line" does on a
	// form that opens with a blank one.
	links [][]*draft
}

func (r *repeat) drafts() []*draft {
	return slices.Concat(slices.Concat(r.turns...), slices.Concat(r.links...))
}

// column gives the same step of each turn.
func column(turns [][]*draft, i int) (same []*draft) {
	for _, turn := range turns {
		same = append(same, turn[i])
	}
	return same
}

var particulars = regexp.MustCompile(`\{param: [^}]*\}|, nth: \d+, of: \d+`)

// shape is a step without what differs from line to line: its parameters, and its place among its equals.
func shape(s *bundles.Step) string {
	return particulars.ReplaceAllStringFunc(
		strings.Join(s.Lines(""), "\n"),
		func(found string) string { return strings.Repeat("?", strings.Count(found, "{")) },
	)
}

func (d *draft) carries() bool { return len(d.step.Params()) > 0 }

// longestRepeat finds the repeat that covers the most of some drafts, or nil. A turn carries a value, and
// has a step that is not a field, so that two addresses on one form are no list.
func longestRepeat(drafts []*draft) (best *repeat) {
	shapes := make([]string, len(drafts))
	for i, d := range drafts {
		shapes[i] = shape(&d.step)
	}
	most := 0
	for period := 2; period < len(drafts); period++ {
		for start := 0; start+period < len(drafts); start++ {
			end := start + period
			for end < len(drafts) && shapes[end] == shapes[end-period] {
				end++
			}
			body := drafts[start : start+period]
			if end-start <= most || !slices.ContainsFunc(body, (*draft).carries) ||
				!slices.ContainsFunc(body, func(d *draft) bool { return !d.fills() }) {
				continue
			}
			if r := split(drafts[start:end], period); len(r.turns) > 1 && len(r.drafts()) > most {
				best = r
				most = len(r.drafts())
			}
		}
	}
	return best
}

// split cuts drafts that repeat with a period into turns. A last turn that lacks only steps with no
// value is whole, and those steps are links.
func split(drafts []*draft, period int) *repeat {
	size := len(drafts) % period
	if size == 0 || slices.ContainsFunc(drafts[size:period], (*draft).carries) {
		size, drafts = period, drafts[:len(drafts)-size]
	}
	r := &repeat{}
	for chunk := range slices.Chunk(drafts, period) {
		r.turns = append(r.turns, chunk[:size])
		if len(chunk) > size {
			r.links = append(r.links, chunk[size:])
		}
	}
	return r
}

// placing lists the steps whose target moves down with each line. It fails when a target's place
// differs between turns in any other way.
func (c *compiler) placing(r *repeat) (moving []int, ok bool) {
	for i := range r.turns[0] {
		same := column(r.turns, i)
		first := same[0].step.Target()
		if first == nil ||
			!slices.ContainsFunc(
				same,
				func(d *draft) bool { return d.step.Target().Nth != first.Nth || d.step.Target().Of != first.Of },
			) {
			continue
		}
		for n, d := range same {
			if !slices.Equal(
				target.Matches(c.screen(d), perItem(d.step.Target()), c.known(nil).Values.At(n+1, nil)),
				[]int{d.Node},
			) {
				return nil, false
			}
		}
		moving = append(moving, i)
	}
	return moving, true
}

func perItem(t *bundles.Target) *bundles.Target {
	moving := *t
	moving.Nth = 0
	moving.Of = 0
	moving.PerItem = true
	return &moving
}
