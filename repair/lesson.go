package repair

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Lesson is a band while a person teaches it.
type Lesson struct {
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

type label struct {
	node int
	line Line
}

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

// maxCompared is how many of a bundle's other proposals lend their screens to a lesson.
const maxCompared = 20

// Teachable lists the positions in Evidence.Live of the clicks that a fix adds.
func (p *Proposal) Teachable() []int {
	var views []int
	for i, v := range p.Evidence.Live {
		if v.Edit >= 0 && p.Edits[v.Edit].Old == nil {
			views = append(views, i)
		}
	}
	return views
}

// Lesson starts from the band that a new click has, and gathers the stored screens to try it on.
func (o Office) Lesson(ctx context.Context, p *Proposal, view int) (*Lesson, error) {
	b, err := bundles.Open(ctx, o.Store, p.Bundle)
	if err != nil {
		return nil, err
	}
	v := p.Evidence.Live[view]
	l := &Lesson{
		Proposal:   p,
		View:       view,
		Containers: Containers(v.Screen, v.Node),
		values:     bundles.NewValues(b.Flow.Params, p.Evidence.Values),
	}
	if root := v.Screen.Root(v.Node); !slices.Contains(l.Containers, root) {
		l.Containers = append(l.Containers, root)
	}
	l.Choose(0)
	fixes, err := o.Store.Proposals(ctx, p.Bundle)
	if err != nil {
		return nil, err
	}
	for _, fix := range fixes[:min(len(fixes), maxCompared)] {
		if fix, err = o.Store.Proposal(ctx, fix.ID); err != nil {
			return nil, err
		}
		for i, other := range fix.Evidence.Live {
			if fix.ID != p.ID || i != view {
				l.samples = append(
					l.samples,
					sample{
						"fix " + fix.ID + ": " + titleOf(other.Screen),
						other.Screen,
						bundles.NewValues(b.Flow.Params, fix.Evidence.Values),
					},
				)
			}
		}
	}
	for i := range b.Outlines {
		screen := &target.Screen{Snapshot: &b.Outlines[i].Snapshot}
		l.samples = append(l.samples, sample{fmt.Sprintf("recorded screen %d", i+1), screen, l.values})
	}
	return l, nil
}

func titleOf(s *target.Screen) string { return s.Nodes[max(s.TopDialog(), 0)].Name }

// Shown is the screen that the lesson is about, with the click.
func (l *Lesson) Shown() View { return l.Proposal.Evidence.Live[l.View] }

// Container is the element that the band is of.
func (l *Lesson) Container() int { return l.Containers[l.Chosen] }

// Choose puts the box around one of the containers. The words of the click's present band start as required.
func (l *Lesson) Choose(chosen int) {
	v := l.Shown()
	l.Chosen = chosen
	l.labels = nil
	s, container := v.Screen, l.Container()
	role := s.Nodes[container].Role
	l.Box = s.Nodes[container].Bounds
	band := l.Proposal.Edits[v.Edit].New.Identity
	for i, end := container, s.End(container); i < end; i++ {
		n := &s.Nodes[i]
		if n.Is(backends.Hidden) || n.Role == backends.RoleTable || role == backends.RoleWindow && i > container {
			i = s.End(i) - 1 // A window stands for its title alone.
			continue
		}
		if i == v.Node || len(target.Words(s.Text(i))) == 0 || n.Is(backends.Editable) {
			continue
		}
		line := split(s, s.Text(i), l.values)
		for j := range line {
			line[j].Varies = true
		}
		for _, t := range band {
			if t.Role == role && t.Mentioning != nil {
				line.mark(*t.Mentioning, l.values)
			}
		}
		l.labels = append(l.labels, label{i, line})
	}
}

// Lines is the text in the box. A change to one of its words is a change to the band.
func (l *Lesson) Lines() []Line {
	var lines []Line
	for _, label := range l.labels {
		if r := l.Shown().Screen.Nodes[label.node].Bounds; r.Empty() || l.Box.Contains(r.Center()) {
			lines = append(lines, label.line)
		}
	}
	return lines
}

// MarkParam ties a word of a line to the next parameter whose value it is a part of.
func (l *Lesson) MarkParam(line Line, word int) error {
	names := slices.Sorted(maps.Keys(l.values.Public()))
	next := slices.Index(names, line[word].Param) + 1
	for _, name := range slices.Concat(names[next:], names[:next]) {
		marked := slices.Clone(line)
		marked.mark(bundles.Value{Param: name}, l.values)
		if marked[word].Param == name {
			copy(line, marked)
			return nil
		}
	}
	return fmt.Errorf("%q is no part of any of this run's values", line[word].Text)
}

// Try makes the band and puts it to each screen. An error says why it cannot be used; the trials stand all the same.
func (l *Lesson) Try() (bundles.Band, []Trial, error) {
	s := l.Shown().Screen
	role := s.Nodes[l.Container()].Role
	band, _ := BandOf(role, l.Lines()) // With no words it is empty, and then accepts every screen.
	own := []sample{
		{"this screen", s, l.values},
		{fmt.Sprintf("this %s with other words", role), l.reworded(), l.values},
	}
	var trials []Trial
	for _, sample := range append(own, l.samples...) {
		trials = append(trials, Trial{sample.name, replay.Identified(sample.screen, band, sample.values) == nil})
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
func (l *Lesson) reworded() *target.Screen {
	s := l.Shown().Screen
	other := &target.Screen{Snapshot: &backends.Snapshot{Windows: s.Windows, Nodes: slices.Clone(s.Nodes)}}
	for _, label := range l.labels {
		kept := slices.DeleteFunc(
			target.Words(label.line.String()),
			func(w string) bool { return !lexicon.Everyday.Has(w) },
		)
		other.Nodes[label.node].Name = strings.Join(kept, " ")
		other.Nodes[label.node].Value = ""
	}
	return other
}

// Teach gives the fix a lesson's band.
func (o Office) Teach(ctx context.Context, l *Lesson) (*Proposal, error) {
	band, _, err := l.Try()
	if err != nil {
		return nil, err
	}
	return o.TeachBand(ctx, l.Proposal.ID, l.View, band)
}
