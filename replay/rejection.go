package replay

import (
	"context"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
)

// rejection finds a dialog that the flow knows as the application's refusal of a record. It returns the
// step that closes it and the stop that it makes, or nils.
func (d *Driver) rejection(screen *target.Screen) (*bundles.Step, *Stop) {
	for i := range d.Rejections {
		s := &d.Rejections[i]
		if found := target.Matches(screen, s.If, d.values); len(found) > 0 {
			return s, stopf(
				Rejected,
				s.If,
				"The application refused the record: %.1000q.",
				strings.Join(Says(screen, found[len(found)-1]), " "),
			)
		}
	}
	return nil, nil
}

// Says lists the texts in a dialog, without its title and its buttons.
func Says(screen *target.Screen, dialog int) []string {
	var says []string
	for i := dialog + 1; i < screen.End(dialog); i++ {
		n := &screen.Nodes[i]
		text := n.Role == backends.RoleLabel || n.Role == backends.RoleHeading ||
			n.Role == backends.RoleTextbox && !n.Is(backends.Editable)
		if text && screen.Text(i) != "" && screen.Text(i) != screen.Nodes[dialog].Name &&
			!target.IsControl(screen.Nodes[n.Parent].Role) {
			says = append(says, screen.Text(i))
		}
	}
	return says
}

// refused finishes a leg that the application may have refused: it closes the dialog, and takes the save
// as not sent. The record check still looks for any change.
func (r *run) refused(ctx context.Context, l *leg, stop *Stop) *Stop {
	if stop == nil && l.sent && len(r.Driver.Rejections) > 0 {
		stop = r.awaitAnswer(ctx, l)
		if stop != nil {
			stop.Acted = true
			stop.Screen = r.Driver.sight.screen
			r.Steps[len(r.Steps)-1].Status = Stopped
		}
	}
	if stop == nil || stop.Cause != Rejected {
		return stop
	}
	// A dialog that comes some steps after the save does not say that the save was refused.
	l.sent = l.sent && r.Steps[len(r.Steps)-1].Step > l.save.Last+2
	closing, _ := r.Driver.rejection(stop.Screen)
	acting := r.Driver.BeforeAction
	r.Driver.BeforeAction = nil
	_ = r.Driver.step(ctx, closing) // The refusal is the news. The next item's reset meets a dialog that stays.
	r.Driver.BeforeAction = acting
	return stop
}

// awaitAnswer looks for a refusal after a save. Where no expectation showed that the save went through,
// it looks until the database changes, or with no database for as long as a screen takes to settle.
func (r *run) awaitAnswer(ctx context.Context, l *leg) (stop *Stop) {
	limit := verifier.DefaultTimeout
	if save := &r.Bundle.Flow.Steps[l.save.Last]; save.Expect != nil {
		limit = 0
	} else if r.Profile == Demo {
		limit = settled
	}
	var peeked time.Time
	r.Driver.within(ctx, limit, func(screen *target.Screen) bool {
		_, stop = r.Driver.rejection(screen)
		if stop != nil || limit == 0 || r.Profile == Demo || time.Since(peeked) < poll {
			return stop != nil
		}
		peeked = time.Now()
		changes, err := l.attempt.Peek(ctx)
		return err != nil || len(changes) > 0
	})
	return stop
}
