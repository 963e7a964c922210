package repair

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

var errGone = errors.New("it is gone")

// candidate is a live element that may be a missing target.
type candidate struct {
	node  int
	score float64
	// plausible is set when the agreement would do, were there no rival.
	plausible bool
	// guess is set when neither its name nor its id says that it is the same, but only its place.
	guess bool
}

// The weights of a candidate's score. They are chosen, not fitted: what a control is called counts for more than
// where it lies, and they only rank candidates that are plausible already.
const (
	// nameWeight is the largest, since a person knows a control by its name. It exceeds the three weights of place
	// together, so the same name elsewhere beats an unrelated name in the same place.
	nameWeight = 0.5
	// idWeight exceeds the margin, so an id alone tells two namesakes apart. It is below the name's, since many
	// toolkits give none, or number their controls afresh.
	idWeight = 0.3
	// neighboursWeight is the largest of place, since the controls beside one stay when a window is resized or themed.
	neighboursWeight = 0.15
	// geometryWeight is less, since one new row shifts all that lies below it.
	geometryWeight = 0.1
	// ancestryWeight only tips the scale, since a move into a menu or a tab is a change to be repaired.
	ancestryWeight = 0.05
	// roleWeight only tips the scale, since each candidate has a role that could stand in.
	roleWeight = 0.05
)

// margin is the lead that a candidate needs. Two equally named controls side by side differ by about
// 0.1 through their places alone, and that must not decide.
const margin = 0.2

// farthest is the distance, as a share of the window, at which a candidate's position counts for nothing.
const farthest = 0.25

// The roles that can stand in for each other, in a step that presses and in one that ticks.
var (
	pressedRoles = []backends.Role{backends.RoleButton, backends.RoleMenuItem, backends.RoleLink}
	tickedRoles  = []backends.Role{backends.RoleCheckbox, backends.RoleButton}
)

// interchangeable reports whether a step that acted on one element could act on another.
func interchangeable(s *bundles.Step, was, now backends.Node) bool {
	if was.Role == now.Role {
		sameField := was.Is(backends.Secret) == now.Is(backends.Secret) &&
			was.Is(backends.Multiline) == now.Is(backends.Multiline)
		sameEntry := was.Role != backends.RoleMenuItem || was.Is(backends.Expandable) == now.Is(backends.Expandable)
		return sameField && sameEntry
	}
	roles := pressedRoles
	if s.Check != nil {
		roles = tickedRoles
	}
	return slices.Contains(roles, was.Role) && slices.Contains(roles, now.Role) && !now.Is(backends.Expandable)
}

// bestCandidate picks the one candidate, or says why there is none.
func bestCandidate(s *bundles.Step, from origin, live *target.Screen) (candidate, error) {
	all := candidates(s, from, live)
	first := slices.IndexFunc(all, func(c candidate) bool { return c.plausible })
	if first < 0 {
		for _, c := range all {
			if !live.Nodes[c.node].Is(backends.Hidden) {
				return candidate{}, fmt.Errorf("%w; %q is new, but reads as something else",
					errGone, live.Caption(c.node))
			}
		}
		return candidate{}, errGone
	}
	best := all[first]
	for _, rival := range all[first+1:] {
		if rival.plausible && best.score-rival.score < margin {
			both := fmt.Sprintf("%q and %q", live.Caption(best.node), live.Caption(rival.node))
			return candidate{}, errors.New("two controls could be it, " + both)
		}
	}
	return best, nil
}

// candidates scores the elements that could be a step's target, best first.
func candidates(s *bundles.Step, from origin, live *target.Screen) []candidate {
	c := comparison{
		step:     s,
		from:     from,
		live:     live,
		own:      from.screen.Key(from.node),
		recorded: from.screen.Census(from.screen.Controls()),
		showing:  live.Census(live.ShowingControls()),
	}
	var all []candidate
	for _, i := range live.Controls() {
		if !c.couldBe(i) {
			continue
		}
		a := c.agreement(i)
		all = append(all, candidate{
			node:      i,
			score:     a.score(),
			plausible: c.plausible(i, a),
			guess:     a.name < reworded && a.id == 0,
		})
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return all
}

// agreement is how far a candidate agrees with the origin, each from 0 to 1.
type agreement struct{ name, id, role, neighbours, ancestry, geometry float64 }

func (a agreement) score() float64 {
	return nameWeight*a.name + idWeight*a.id + roleWeight*a.role +
		neighboursWeight*a.neighbours + ancestryWeight*a.ancestry + geometryWeight*a.geometry
}

// comparison sets the elements of a live screen against a step's recorded target.
type comparison struct {
	step *bundles.Step
	from origin
	live *target.Screen
	// own is the recorded target's role and name.
	own target.Key
	// recorded and showing count the controls of the two screens.
	recorded, showing map[target.Key]int
}

// couldBe leaves out the elements that were there at recording beside the target, since they are known to be
// something else, and those that the step could not reach or act on.
func (c comparison) couldBe(i int) bool {
	node := c.live.Nodes[i]
	if !interchangeable(c.step, c.from.screen.Nodes[c.from.node], node) {
		return false
	}
	if _, reachable := collapsedAround(c.live, i); !reachable {
		return false
	}
	key := c.live.Key(i)
	if key == c.own {
		return !c.recordedNamesake(i)
	}
	opensMenu := node.Role == backends.RoleButton && collapsed(c.live, i)
	return c.recorded[key] == 0 && !opensMenu
}

// recordedNamesake reports whether a live element with the target's own name is one of the namesakes that the
// target had at recording.
func (c comparison) recordedNamesake(i int) bool {
	namesakes := c.recorded[c.own]
	if namesakes < 2 {
		return false
	}
	if c.live.Census(c.live.Controls())[c.own] < namesakes {
		return true
	}
	was := c.from.screen
	return slices.ContainsFunc(was.Controls(), func(j int) bool {
		return j != c.from.node && was.Key(j) == c.own && slices.Equal(ancestry(was, j), ancestry(c.live, i))
	})
}

func (c comparison) agreement(i int) agreement {
	was := c.from.screen.Nodes[c.from.node]
	now := c.live.Nodes[i]
	a := agreement{name: c.nameLikeness(c.live.Caption(i))}
	if was.ID != "" && was.ID == now.ID {
		a.id = 1
	}
	if was.Role == now.Role {
		a.role = 1
	}
	if now.Is(backends.Hidden) {
		return a // It has no place yet.
	}
	before := neighbours(c.from.screen, c.from.node, c.unchanged)
	after := neighbours(c.live, i, c.unchanged)
	for side := range before {
		if before[side] == after[side] {
			a.neighbours += 1.0 / sides
		}
	}
	if slices.Equal(ancestry(c.from.screen, c.from.node), ancestry(c.live, i)) {
		a.ancestry = 1
	}
	x0, y0 := relativeCentre(c.from.screen, c.from.node)
	x1, y1 := relativeCentre(c.live, i)
	a.geometry = max(0, 1-math.Hypot(x1-x0, y1-y0)/farthest)
	return a
}

// unchanged reports whether a control other than the target is on both screens.
func (c comparison) unchanged(k target.Key) bool {
	return k != c.own && c.recorded[k] > 0 && c.showing[k] > 0
}

// nameLikeness compares a label with the recorded one, and with the one that an earlier fix gave the step.
func (c comparison) nameLikeness(label string) float64 {
	recorded := c.from.screen.Caption(c.from.node)
	if namesItsDialog(c.step, recorded, label) {
		return same
	}
	best := likeness(recorded, label)
	if t := c.step.Target(); c.step.Was != nil && t.Name+t.Label != "" {
		best = max(best, likeness(cmp.Or(t.Name, t.Label), label))
	}
	return best
}

// What a candidate's place must say when its name says little.
const (
	// halfTheNeighbours will do for a name to which words were added, or from which some were dropped.
	halfTheNeighbours = 0.5
	// mostNeighbours and nearby are asked of a name that has nothing in common with the recorded one.
	mostNeighbours = 0.75
	nearby         = 0.5
)

// plausible asks more of a candidate's place the less its name says. Nothing may come to read as a save,
// as a dismissal or as harmful, or cease to read as a save.
func (c comparison) plausible(i int, a agreement) bool {
	s := c.step
	old := c.from.screen.Caption(c.from.node)
	label := c.live.Caption(i)
	pressed := s.Value() == nil && s.Press == nil
	saysOtherwise := a.name == different || a.name == sibling && pressed
	newSave := s.Saves == "" && becomesSave(old, label) && a.name < reworded
	newDismissal := dismisses(label) && !dismisses(old)
	switch {
	case a.name == same:
		return true
	case a.id == 0 && saysOtherwise:
		return false
	case pressed && (becomesHarmful(old, label) || newSave || newDismissal):
		return false
	case a.id == 1 || a.name == reworded:
		return true
	case a.name == extended:
		return a.ancestry == 1 && a.neighbours >= halfTheNeighbours && !c.live.Nodes[i].Is(backends.Hidden)
	}
	inPlace := a.ancestry == 1 && a.neighbours >= mostNeighbours && a.geometry >= nearby
	sameKind := a.role == 1 || s.Check != nil
	stillSaves := s.Saves == "" || target.ReadsAsSave(label)
	return inPlace && sameKind && stillSaves
}

// namesItsDialog reports whether a live label spells out the recorded one as the dialog that it opens does:
// a toolbar's "New" is "New Account" in a menu.
func namesItsDialog(s *bundles.Step, recorded, live string) bool {
	if s.Click == nil || s.Expect == nil || s.Expect.Role != backends.RoleDialog {
		return false
	}
	return phrase(s.Expect.Name) == phrase(live) && len(unmatched(target.Words(recorded), target.Words(live))) == 0
}
