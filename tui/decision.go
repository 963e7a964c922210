package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
	"github.com/reprise/reprise/verifier"
)

// choice is one thing that a key can do with the open item.
type choice struct {
	key, name string
	take      func() tea.Cmd
}

func (m *model) choices() []choice {
	item := m.opened.Item
	settle := choice{"s", "settle", func() tea.Cmd {
		return m.ask(
			"Settle: how do you know that the write is there?",
			"Settled write "+item.ID+".",
			func(reason string) error {
				return verifier.Settle(m.ctx, m.store, item.ID, reason)
			},
		)
	}}
	release := choice{"r", "release", func() tea.Cmd {
		return m.ask(
			"Release: why may it be entered again?",
			"Released write "+item.ID+". The next run enters it.",
			func(reason string) error {
				return verifier.Release(m.ctx, m.store, item.ID, reason)
			},
		)
	}}
	switch {
	case m.zoomed > 0:
	case item.Kind == Write:
		return []choice{settle, release}
	case item.Kind == Bookkeeping:
		return []choice{{"a", "accept", func() tea.Cmd {
			return m.decide("Accepted. The contract allows it from now on.", func() error {
				return verifier.Accept(m.ctx, m.store, item.ID, "accepted by "+approval.Person())
			})
		}}, settle, release}
	case item.Kind == Repair && item.Proposal.Evidence != nil:
		return m.repairChoices(item.Proposal)
	}
	return nil
}

func (m *model) repairChoices(fix *repair.Proposal) []choice {
	var all []choice
	if fix.State == repair.Pending {
		all = append(all, choice{"a", "approve", func() tea.Cmd {
			return m.decide("Approved fix "+fix.ID+". To undo it: reprise repair revert "+fix.ID, func() error {
				_, err := m.office().Approve(m.ctx, fix, approval.Person())
				return err
			})
		}})
	}
	all = append(all, choice{"r", "reject", func() tea.Cmd {
		return m.decide("Rejected fix "+fix.ID+".", func() error {
			_, err := m.office().Reject(m.ctx, fix.ID, approval.Person(), "")
			return err
		})
	}})
	if views := fix.Teachable(); len(views) > 0 {
		// Only the last click of a fix can lack its band.
		all = append(all, choice{"t", "teach band", func() tea.Cmd { return m.study(views[len(views)-1]) }})
	}
	return all
}

type decidedMsg struct {
	done string
	err  error
}

// decide carries out a decision. Until it ends no key does anything and the list stands still.
func (m *model) decide(done string, act func() error) tea.Cmd {
	m.busy = true
	return func() tea.Msg { return decidedMsg{done, act()} }
}

func (m *model) conclude(msg decidedMsg) tea.Cmd {
	m.busy = false
	m.decided = m.decided + 1
	if msg.err != nil {
		m.fail(msg.err)
		m.leaving = false // The person must see that it failed.
		return m.guard.restart()
	}
	m.status = good.Render("✓ " + clean(msg.done))
	if m.lesson != nil {
		m.lesson = nil
		m.page = nil
		return m.guard.restart()
	}
	return m.replace(slices.DeleteFunc(slices.Clone(m.inbox), func(item Item) bool { return item.ID == m.opened.ID }))
}
