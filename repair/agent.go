package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

// AgentClick is a new click that an agent teaches a held run. It is admitted, tried and challenged just as those of
// [Search] are. The fix is complete once the stopped step can go on, or with a click that is not tried.
type AgentClick struct {
	Screen *target.Screen
	Node   int
}

func (c AgentClick) addTo(ctx context.Context, p *Proposer) (bool, error) {
	return addFromAgent(ctx, p.probe, c.Screen, func() error { return c.add(ctx, p.probe) })
}

func (c AgentClick) add(ctx context.Context, p *probe) error {
	node := &c.Screen.Nodes[c.Node]
	root := c.Screen.Root(c.Node)
	switch {
	case !target.IsControl(node.Role) || node.Role == backends.RoleCell:
		return fmt.Errorf("a %s is not a control, so it cannot take a new click", node.Role)
	case onlyOpens(c.Screen, c.Node):
		return p.expand(ctx, node.Ref)
	case root == p.draft.unknownDialog(c.Screen):
		return p.draft.addDismissal(ctx, c.Screen, c.Node)
	}
	_, err := p.draft.addClick(ctx, c.Screen, c.Node, NewClick)
	p.draft.untried = true
	return err
}

// AgentTarget is an agent's word that the stopped step's target is now this element. Nothing is clicked.
type AgentTarget struct {
	Screen *target.Screen
	Node   int
}

func (t AgentTarget) addTo(ctx context.Context, p *Proposer) (bool, error) {
	return addFromAgent(ctx, p.probe, t.Screen, func() error { return t.add(ctx, p.draft) })
}

func (t AgentTarget) add(ctx context.Context, d *draft) error {
	old := d.goalTarget()
	if old == nil {
		return errors.New("the stopped step has no target")
	}
	goal := d.step(d.goal)
	label := t.Screen.Caption(t.Node)
	riskier := becomesHarmful(old.Name, label) || goal.Saves == "" && becomesSave(old.Name, label)
	if goal.Value() == nil && riskier {
		return fmt.Errorf("%q reads as saving, deleting or sending, and the step did none of those", label)
	}
	return d.pointOut(ctx, t.Screen, t.Node)
}

// addFromAgent puts one thing that an agent teaches between the checks on the record and the form, and reports
// whether the fix is complete.
func addFromAgent(ctx context.Context, p *probe, screen *target.Screen, add func() error) (bool, error) {
	if p == nil {
		return false, errNotStopped
	}
	if err := p.checkRecord(screen); err != nil {
		return false, err
	}
	if err := add(); err != nil {
		return false, err
	}
	now, err := p.form.Look(ctx)
	if err != nil {
		return false, err
	}
	if !p.draft.untried {
		if reached, err := p.draft.joinGoal(ctx, now); err != nil || !reached {
			return false, err
		}
	}
	return true, p.checkUnharmed(ctx)
}

// Numbered lists what can be pointed at on a screen: its controls, its headings and what its dialogs say.
func Numbered(s *target.Screen) []int {
	all := s.ShowingControls()
	for i, n := range s.Nodes {
		if n.Name == "" || n.Is(backends.Hidden) {
			continue
		}
		dialogLabel := n.Role == backends.RoleLabel && s.Nodes[s.Root(i)].Role == backends.RoleDialog
		if n.Role == backends.RoleHeading || dialogLabel && !target.IsControl(s.Nodes[n.Parent].Role) {
			all = append(all, i)
		}
	}
	slices.Sort(all)
	return all
}
