package repair

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// BandEditor is the identity band of a new click, while a person teaches it.
type BandEditor struct {
	Proposal *Proposal
	// View is a position in the proposal's Evidence.Live.
	View int
	// Containers are what the band may be of, nearest first, and Chosen is a position among them.
	Containers []int
	Chosen     int
	// Box narrows the band to the text whose middle lies in it.
	Box backends.Rect

	values  bundles.Values
	labels  []label
	samples []sample
}

// label is the words of one element.
type label struct {
	node int
	line Line
}

// sample is a screen that the band is tried on.
type sample struct {
	name   string
	screen *target.Screen
	values bundles.Values
}

// Trial is a band's answer to one screen.
type Trial struct {
	Screen   string
	Accepted bool
}

// NewBandEditor starts from the band that a new click has. View is one of the proposal's [Proposal.Teachable]. The band
// is tried on the bundle's recorded screens, and on those in the evidence of the other proposals.
func NewBandEditor(b *bundles.Bundle, p *Proposal, view int, others []*Proposal) *BandEditor {
	v := p.Evidence.Live[view]
	e := &BandEditor{
		Proposal:   p,
		View:       view,
		Containers: containers(v.Screen, v.Node),
		values:     bundles.NewValues(b.Flow.Params, p.Evidence.Values),
	}
	if root := v.Screen.Root(v.Node); !slices.Contains(e.Containers, root) {
		e.Containers = append(e.Containers, root)
	}
	e.Choose(0)
	for _, other := range others {
		values := bundles.NewValues(b.Flow.Params, other.Evidence.Values)
		for i, live := range other.Evidence.Live {
			if other.ID != p.ID || i != view {
				name := "fix " + other.ID + ": " + titleOf(live.Screen)
				e.samples = append(e.samples, sample{name, live.Screen, values})
			}
		}
	}
	for i := range b.Outlines {
		screen := &target.Screen{Snapshot: &b.Outlines[i].Snapshot}
		e.samples = append(e.samples, sample{fmt.Sprintf("recorded screen %d", i+1), screen, e.values})
	}
	return e
}

func titleOf(s *target.Screen) string { return s.Nodes[max(s.TopDialog(), 0)].Name }

// Shown is the screen with the click.
func (e *BandEditor) Shown() View { return e.Proposal.Evidence.Live[e.View] }

// Container is the element that the band is of.
func (e *BandEditor) Container() int { return e.Containers[e.Chosen] }

// Choose puts the box around one of the containers. The words of the click's present band start as required.
func (e *BandEditor) Choose(chosen int) {
	v := e.Shown()
	e.Chosen = chosen
	e.labels = nil
	s := v.Screen
	container := e.Container()
	role := s.Nodes[container].Role
	e.Box = s.Nodes[container].Bounds
	band := e.Proposal.Edits[v.Edit].New.Identity
	for i, end := container, s.End(container); i < end; i++ {
		n := &s.Nodes[i]
		if n.Is(backends.Hidden) || n.Role == backends.RoleTable || role == backends.RoleWindow && i > container {
			i = s.End(i) - 1 // A window stands for its title alone.
			continue
		}
		if i == v.Node || len(target.Words(s.Text(i))) == 0 || n.Is(backends.Editable) {
			continue
		}
		line := split(s, s.Text(i), e.values)
		for j := range line {
			line[j].Varies = true
		}
		for _, t := range band {
			if t.Role == role && t.Mentioning != nil {
				line.mark(*t.Mentioning, e.values)
			}
		}
		e.labels = append(e.labels, label{i, line})
	}
}

// Lines is the text in the box. A change to one of its words is a change to the band.
func (e *BandEditor) Lines() []Line {
	var lines []Line
	for _, label := range e.labels {
		if r := e.Shown().Screen.Nodes[label.node].Bounds; r.Empty() || e.Box.Contains(r.Center()) {
			lines = append(lines, label.line)
		}
	}
	return lines
}

// MarkParam ties a word of a line to the next parameter whose value it is a part of.
func (e *BandEditor) MarkParam(line Line, word int) error {
	names := slices.Sorted(maps.Keys(e.values.Public()))
	next := slices.Index(names, line[word].Param) + 1
	for _, name := range slices.Concat(names[next:], names[:next]) {
		marked := slices.Clone(line)
		marked.mark(bundles.Value{Param: name}, e.values)
		if marked[word].Param == name {
			copy(line, marked)
			return nil
		}
	}
	return fmt.Errorf("%q is no part of any of this run's values", line[word].Text)
}

// Try makes the band and puts it to each screen. An error says why it cannot be used; the trials stand all the same.
func (e *BandEditor) Try() (bundles.Band, []Trial, error) {
	s := e.Shown().Screen
	role := s.Nodes[e.Container()].Role
	band, _ := BandOf(role, e.Lines()) // With no words it is empty, and then accepts every screen.
	own := []sample{
		{"this screen", s, e.values},
		{fmt.Sprintf("this %s with other words", role), e.reworded(), e.values},
	}
	var trials []Trial
	for _, sample := range append(own, e.samples...) {
		trials = append(trials, Trial{sample.name, driver.Identified(sample.screen, band, sample.values) == nil})
	}
	switch {
	case !trials[0].Accepted:
		return nil, trials, errors.New("the band does not match this screen itself")
	case trials[1].Accepted:
		return nil, trials, fmt.Errorf("the band would match any %s; require a word that only this one says", role)
	}
	return band, trials, nil
}

// reworded is the screen with nothing left of the container's text but the click and everyday words.
func (e *BandEditor) reworded() *target.Screen {
	s := e.Shown().Screen
	other := &target.Screen{Snapshot: &backends.Snapshot{Windows: s.Windows, Nodes: slices.Clone(s.Nodes)}}
	telling := func(word string) bool { return !lexicon.Everyday.Has(word) }
	for _, label := range e.labels {
		kept := slices.DeleteFunc(target.Words(label.line.String()), telling)
		other.Nodes[label.node].Name = strings.Join(kept, " ")
		other.Nodes[label.node].Value = ""
	}
	return other
}
