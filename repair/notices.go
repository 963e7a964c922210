package repair

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
)

func (m *mender) clearWay(ctx context.Context) error {
	for {
		screen, err := m.driver.Look(ctx)
		if err != nil {
			return err
		}
		dialog := strangeDialog(&m.Bundle.Flow, screen, m.Values)
		if goal := m.step(
			m.goal,
		); dialog < 0 ||
			goal != nil && goal.If != nil && slices.Contains(target.Matches(screen, goal.If, m.Values), dialog) {
			return m.reachGoal(ctx, screen)
		}
		if err := m.dismiss(ctx, screen, dialog); err != nil || m.untried {
			return err
		}
	}
}

// followUp is how long after one notice a second may take to appear.
const followUp = 150 * time.Millisecond

func (m *mender) dismiss(ctx context.Context, screen *target.Screen, dialog int) error {
	asked := m.pending != nil && replay.Expected(screen, m.pending, m.Values) != nil
	button, harmless, err := wayOut(screen, dialog, asked)
	if err != nil {
		return err
	}
	return m.press(ctx, screen, button, harmless)
}

// press adds a click on a dialog's button, and makes it if that is harmless.
func (m *mender) press(ctx context.Context, screen *target.Screen, button int, harmless bool) error {
	m.dialog = append(m.dialog, DialogText(screen, screen.Root(button))...)
	step, err := m.add(ctx, screen, button, Dialog)
	if err != nil {
		return err
	}
	m.untried = !harmless || m.unbanded
	if m.untried {
		return nil
	}
	if err := m.driver.Do(ctx, &step); err != nil {
		return fmt.Errorf("%q was tried, and: %w", screen.Caption(button), err)
	}
	since := time.Now()
	m.driver.Await(ctx, func(s *target.Screen) bool {
		return s.TopDialog() >= 0 || time.Since(since) > followUp && !replay.Busy(s) && m.nearGoal(s)
	})
	return nil
}

// nearGoal reports whether a screen is the one that the goal was recorded on.
func (m *mender) nearGoal(s *target.Screen) bool {
	goal := m.step(m.goal)
	if goal == nil || goal.Target() == nil || len(target.Matches(s, handle(goal.Target()), m.Values)) > 0 {
		return true
	}
	origin, ok := originOf(m.Bundle, goal, s)
	return ok && target.Overlap(origin.Screen, origin.Node, s) >= sameScreen
}

// confirm makes the answer to a new dialog part of the save that raised it. The click is never tried.
func (m *mender) confirm(ctx context.Context) error {
	screen, err := m.driver.Look(ctx)
	if err != nil {
		return err
	}
	dialog := strangeDialog(&m.Bundle.Flow, screen, m.Values)
	if dialog < 0 {
		return ErrNothingChanged
	}
	button, err := confirmation(screen, dialog)
	if err != nil {
		return err
	}
	step, basis, err := admit(m.Setting, screen, button)
	m.unbanded = errors.Is(err, ErrNoBand)
	if err != nil && !m.unbanded {
		return err
	}
	save := m.Bundle.Flow.Saves()[0]
	last := bundles.Place{Index: save.Last}
	opener := *m.step(last)
	band := m.Bundle.Flow.Steps[save.First].Identity
	if err := replay.Identified(screen, band, m.Values); err != nil {
		return err
	}
	step.Saves, step.Identity = save.Contract, slices.Concat(band, step.Identity)
	step.Expect = opener.Expect
	step.ExpectGone = opener.ExpectGone
	opener.Expect = nil
	opener.ExpectGone = nil
	m.untried = true
	m.dialog = DialogText(screen, dialog)
	m.goal = bundles.Place{Index: save.Last + 1}
	m.change(last, m.step(last), opener, nil)
	m.passed("the database was unchanged after the save was sent", "the record on screen is the same")
	return m.insert(m.goal, step, m.view(ctx, screen, button), basis, Confirmation)
}
