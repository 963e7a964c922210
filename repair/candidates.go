package repair

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// Candidate is a live element that may be a missing target.
type Candidate struct {
	Node  int
	Score float64
	// Plausible is set when the evidence would do, were there no rival.
	Plausible bool
	// Guess is set when neither its name nor its id says that it is the same, but only its place.
	Guess bool
}

// margin is the lead that a candidate needs. Two equally named controls side by side differ by about
// 0.1 through their places alone, and that must not decide.
const margin = 0.2

// kinds are the roles that can stand in for each other.
var kinds = [][]backends.Role{
	{backends.RoleButton, backends.RoleMenuItem, backends.RoleLink},
	{backends.RoleCheckbox, backends.RoleButton},
}

func interchangeable(s *bundles.Step, was, now backends.Node) bool {
	kind := kinds[0]
	if s.Check != nil {
		kind = kinds[1]
	}
	return was.Role == now.Role && was.Is(backends.Secret) == now.Is(backends.Secret) &&
		was.Is(backends.Multiline) == now.Is(backends.Multiline) &&
		(was.Role != backends.RoleMenuItem || was.Is(backends.Expandable) == now.Is(backends.Expandable)) ||
		was.Role != now.Role && slices.Contains(kind, was.Role) && slices.Contains(kind, now.Role) && !now.Is(backends.Expandable)
}

// Candidates scores the elements that could be a step's target, best first. It leaves out those that
// were there at recording beside it, since they are known to be something else.
func Candidates(s *bundles.Step, origin Origin, live *target.Screen) []Candidate {
	recorded := origin.Screen.Census(origin.Screen.Controls())
	present := live.Census(live.ShowingControls())
	own := origin.Screen.Key(origin.Node)
	was := origin.Screen.Nodes[origin.Node]
	shared := func(k target.Key) bool { return k != own && recorded[k] > 0 && present[k] > 0 }
	names := []string{origin.Screen.Caption(origin.Node)}
	if t := s.Target(); s.Was != nil && t.Name+t.Label != "" {
		names = append(names, cmp.Or(t.Name, t.Label))
	}
	var all []Candidate
	for _, i := range live.Controls() {
		n := live.Nodes[i]
		k := live.Key(i)
		if !interchangeable(s, was, n) || k != own && recorded[k] > 0 ||
			k == own && origin.isTwin(live, i, recorded[own]) {
			continue
		}
		if _, reachable := openers(
			live,
			i,
		); !reachable ||
			k != own && n.Role == backends.RoleButton && closed(live, i) {
			continue
		}
		var e evidence
		for _, name := range names {
			e.name = max(e.name, likeness(name, live.Caption(i)))
		}
		if namesItsDialog(s, names[0], live.Caption(i)) {
			e.name = same
		}
		if was.ID != "" && was.ID == n.ID {
			e.id = 1
		}
		if was.Role == n.Role {
			e.role = 1
		}
		if !n.Is(backends.Hidden) {
			e.place(origin, live, i, shared)
		}
		all = append(
			all,
			Candidate{i, e.score(), e.plausible(s, n, live.Caption(i), names[0]), e.name < reworded && e.id == 0},
		)
	}
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return all
}

// namesItsDialog reports whether a live label spells out the recorded one as the dialog that it opens does:
// a toolbar's "New" is "New Account" in a menu.
func namesItsDialog(s *bundles.Step, recorded, live string) bool {
	opens := s.Expect
	return s.Click != nil && opens != nil && opens.Role == backends.RoleDialog && phrase(opens.Name) == phrase(live) &&
		len(unmatched(target.Words(recorded), target.Words(live))) == 0
}

// isTwin reports whether a live element with the target's own name is one of the namesakes that the
// target had at recording.
func (o Origin) isTwin(live *target.Screen, i, namesakes int) bool {
	if namesakes < 2 {
		return false
	}
	own := o.Screen.Key(o.Node)
	if live.Census(live.Controls())[own] < namesakes {
		return true
	}
	return slices.ContainsFunc(o.Screen.Controls(), func(j int) bool {
		return j != o.Node && o.Screen.Key(j) == own && slices.Equal(ancestry(o.Screen, j), ancestry(live, i))
	})
}

// evidence is how far a candidate agrees with the origin, each from 0 to 1.
type evidence struct{ name, id, role, neighbours, ancestry, geometry float64 }

func (e *evidence) place(origin Origin, live *target.Screen, i int, shared func(target.Key) bool) {
	was := neighbours(origin.Screen, origin.Node, shared)
	now := neighbours(live, i, shared)
	for side := range was {
		if was[side] == now[side] {
			e.neighbours += 0.25
		}
	}
	if slices.Equal(ancestry(origin.Screen, origin.Node), ancestry(live, i)) {
		e.ancestry = 1
	}
	x0, y0 := within(origin.Screen, origin.Node)
	x1, y1 := within(live, i)
	e.geometry = max(0, 1-4*math.Hypot(x1-x0, y1-y0))
}

// within is an element's middle, as shares of its window's size.
func within(s *target.Screen, i int) (x, y float64) {
	w, _ := s.Window(s.Nodes[i].Window)
	c := s.Nodes[i].Bounds.Center()
	return float64(c.X-w.Bounds.X) / float64(max(w.Bounds.W, 1)), float64(c.Y-w.Bounds.Y) / float64(max(w.Bounds.H, 1))
}

func (e *evidence) score() float64 {
	return 0.5*e.name + 0.3*e.id + 0.05*e.role + 0.15*e.neighbours + 0.05*e.ancestry + 0.1*e.geometry
}

// plausible asks more of a candidate's place the less its name says. Nothing may come to read as a save
// or as harmful, or cease to read as a save.
func (e *evidence) plausible(s *bundles.Step, n backends.Node, label, old string) bool {
	inPlace := e.ancestry == 1 && e.neighbours >= 0.75
	pressed := s.Value() == nil && s.Press == nil
	switch {
	case e.name == same:
		return true
	case e.id == 0 && (e.name == different || e.name == sibling && pressed), Harmful(label) && !Harmful(old) && pressed:
		return false
	case pressed && s.Saves == "" && target.ReadsAsSave(label) && !target.ReadsAsSave(old) && e.name < reworded:
		return false
	case pressed && dismissalRank(label) >= 0 && dismissalRank(old) < 0:
		return false
	case e.id == 1 || e.name == reworded:
		return true
	case e.name == extended:
		return e.ancestry == 1 && e.neighbours >= 0.5 && !n.Is(backends.Hidden)
	}
	return inPlace && e.geometry >= 0.5 && (e.role == 1 || s.Check != nil) &&
		(s.Saves == "" || target.ReadsAsSave(label))
}

// choose picks the one candidate, or says why there is none.
func choose(s *bundles.Step, origin Origin, live *target.Screen) (Candidate, error) {
	all := Candidates(s, origin, live)
	best := slices.IndexFunc(all, func(c Candidate) bool { return c.Plausible })
	if best < 0 {
		if i := slices.IndexFunc(
			all,
			func(c Candidate) bool { return !live.Nodes[c.Node].Is(backends.Hidden) },
		); i >= 0 {
			return Candidate{}, fmt.Errorf(
				"%w; %q is new, but reads as something else",
				errGone,
				live.Caption(all[i].Node),
			)
		}
		return Candidate{}, errGone
	}
	for _, rival := range all[best+1:] {
		if rival.Plausible && all[best].Score-rival.Score < margin {
			return Candidate{}, fmt.Errorf(
				"two controls could be it, %q and %q",
				live.Caption(all[best].Node),
				live.Caption(rival.Node),
			)
		}
	}
	return all[best], nil
}
