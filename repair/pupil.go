package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

// Pupil builds a fix from what an agent points at on a held run. Each click is admitted, tried and
// challenged just as the built-in proposer's are.
type Pupil struct {
	*mender
	stop string
}

// NewPupil begins a fix for a halted result.
func NewPupil(setting Setting, backend backends.Backend, result *replay.Result) *Pupil {
	return &Pupil{newMender(setting, backend, result), result.Reason()}
}

// Click adds a click on an element. It returns a proposal once the stopped step can go on, or when the
// click was too risky to try; until then it returns nil, and more can be taught.
func (p *Pupil) Click(ctx context.Context, screen *target.Screen, i int) (*Proposal, error) {
	return p.learn(ctx, screen, func() error {
		switch dialog := screen.Root(i); {
		case !target.IsControl(screen.Nodes[i].Role) || screen.Nodes[i].Role == backends.RoleCell:
			return fmt.Errorf("a %s is not a control, so it cannot take a new click", screen.Nodes[i].Role)
		case closed(screen, i):
			return p.open(ctx, screen.Nodes[i].Ref)
		case dialog == strangeDialog(&p.Bundle.Flow, screen, p.Values):
			harmless := dismissalRank(screen.Caption(i)) >= 0 || slices.Equal(buttons(screen, dialog), []int{i})
			return p.press(ctx, screen, i, harmless && screen.Nodes[i].Role == backends.RoleButton)
		}
		_, err := p.add(ctx, screen, i, NewClick)
		p.untried = true
		return err
	})
}

// Aim says that the stopped step's target is now this element. Nothing is clicked.
func (p *Pupil) Aim(ctx context.Context, screen *target.Screen, i int) (*Proposal, error) {
	return p.learn(ctx, screen, func() error {
		goal := p.step(p.goal)
		label := screen.Caption(i)
		if goal == nil || goal.Target() == nil {
			return errors.New("the stopped step has no target")
		}
		old := goal.Target()
		if goal.Value() == nil &&
			(Harmful(label) && !Harmful(old.Name) || goal.Saves == "" && target.ReadsAsSave(label) && !target.ReadsAsSave(old.Name)) {
			return fmt.Errorf("%q reads as saving, deleting or sending, and the step did none of those", label)
		}
		return p.retarget(ctx, screen, i)
	})
}

// learn takes one thing that is taught. What is refused leaves the fix as it was.
func (p *Pupil) learn(ctx context.Context, screen *target.Screen, take func() error) (*Proposal, error) {
	undo := p.draft
	undo.edits = slices.Clone(p.edits)
	proposal, err := p.finish(ctx, screen, take)
	if err != nil {
		p.draft = undo
	}
	if proposal != nil {
		p.draft = draft{}
	}
	return proposal, err
}

func (p *Pupil) finish(ctx context.Context, screen *target.Screen, take func() error) (*Proposal, error) {
	if err := p.rightRecord(screen); err != nil {
		return nil, err
	}
	if err := take(); err != nil {
		return nil, err
	}
	now, err := p.driver.Look(ctx)
	if err != nil {
		return nil, err
	}
	if !p.untried {
		found := p.aimed
		if goal := p.step(p.goal); found == nil && goal != nil {
			found = goal.Target()
		}
		if strangeDialog(&p.Bundle.Flow, now, p.Values) >= 0 ||
			found != nil && len(target.Matches(now, handle(found), p.Values)) != 1 {
			return nil, nil
		}
		if opener := slices.IndexFunc(
			p.edits,
			func(e planned) bool { return e.New.If == nil },
		); p.aimed == nil && opener >= 0 &&
			found != nil {
			p.aim(ctx, now, target.Matches(now, handle(found), p.Values)[0], found, opener)
		}
		if err := p.renewExpectation(ctx, now, found); err != nil {
			return nil, err
		}
	}
	if err := p.unharmed(ctx); err != nil {
		return nil, err
	}
	return p.propose(p.stop)
}

// Numbered lists what can be pointed at on a screen: its controls and what its dialogs say.
func Numbered(s *target.Screen) []int {
	all := s.ShowingControls()
	for i, n := range s.Nodes {
		said := n.Role == backends.RoleHeading ||
			n.Role == backends.RoleLabel && s.Nodes[s.Root(i)].Role == backends.RoleDialog &&
				!target.IsControl(s.Nodes[n.Parent].Role)
		if said && n.Name != "" && !n.Is(backends.Hidden) {
			all = append(all, i)
		}
	}
	slices.Sort(all)
	return all
}
