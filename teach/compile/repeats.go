package compile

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

// bounds says where in a list the repeat lies.
func (r *repeat) bounds(drafts []*draft) (start, end int) {
	start = slices.Index(drafts, r.turns[0][0])
	return start, start + len(r.drafts())
}

// movingSteps lists the steps of a turn whose target moves down with each line. It fails when a target's place
// differs between turns in any other way.
func (r *repeat) movingSteps(values bundles.Values) (moving []int, ok bool) {
	for i := range r.turns[0] {
		same := sameStep(r.turns, i)
		first := same[0].step.Target()
		elsewhere := func(d *draft) bool { return d.step.Target().Nth != first.Nth || d.step.Target().Of != first.Of }
		if first == nil || !slices.ContainsFunc(same, elsewhere) {
			continue
		}
		for turn, d := range same {
			found := target.Matches(d.before, perItem(d.step.Target()), values.At(turn+1, nil))
			if !slices.Equal(found, []int{d.Node}) {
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
	moving.After = nil
	moving.PerItem = true
	return &moving
}

// sameStep gives one step of each turn.
func sameStep(turns [][]*draft, i int) []*draft {
	var same []*draft
	for _, turn := range turns {
		same = append(same, turn[i])
	}
	return same
}

var (
	paramRef = regexp.MustCompile(`\{param: [^}]*\}`)
	nthOf    = regexp.MustCompile(`, nth: \d+, of: \d+`)
)

// shape is a step without what differs from line to line: its parameters, and its place among its equals.
func shape(s *bundles.Step) string {
	text := strings.Join(s.Lines(""), "\n")
	return nthOf.ReplaceAllString(paramRef.ReplaceAllString(text, "?"), "")
}

// findRepeats finds the longest repeat among some drafts, and then those before and after it, in order.
func findRepeats(drafts []*draft) []*repeat {
	r := longestRepeat(drafts)
	if r == nil {
		return nil
	}
	start, end := r.bounds(drafts)
	return slices.Concat(findRepeats(drafts[:start]), []*repeat{r}, findRepeats(drafts[end:]))
}

// longestRepeat finds the repeat that covers the most of some drafts, or nil.
func longestRepeat(drafts []*draft) *repeat {
	shapes := make([]string, len(drafts))
	for i, d := range drafts {
		shapes[i] = shape(&d.step)
	}
	var best *repeat
	most := 0
	for period := 1; period < len(drafts); period++ {
		for start := 0; start+period < len(drafts); start++ {
			end := start + period
			for end < len(drafts) && shapes[end] == shapes[end-period] {
				end++
			}
			if end-start <= most || !mayBeTurn(drafts[start:start+period]) {
				continue
			}
			if r := splitTurns(drafts[start:end], period); len(r.turns) > 1 && len(r.drafts()) > most {
				best = r
				most = len(r.drafts())
			}
		}
	}
	return best
}

// mayBeTurn reports whether some drafts carry a value, and have a step that is not a field or are a table's
// line, so that two addresses on one form are no list.
func mayBeTurn(drafts []*draft) bool {
	inTable := !slices.ContainsFunc(drafts, func(d *draft) bool { return !d.inLine })
	acts := len(drafts) > 1 && slices.ContainsFunc(drafts, func(d *draft) bool { return !d.Fills() })
	return slices.ContainsFunc(drafts, (*draft).carriesValue) && (acts || inTable)
}

// splitTurns cuts drafts that repeat with a period into turns. A last turn that lacks only steps with no
// value is whole, and those steps are links.
func splitTurns(drafts []*draft, period int) *repeat {
	size := len(drafts) % period
	if size == 0 || slices.ContainsFunc(drafts[size:period], (*draft).carriesValue) {
		drafts = drafts[:len(drafts)-size]
		size = period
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
