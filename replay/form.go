package replay

import (
	"context"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
)

// Form is the application as a run left it. It remembers what the run filled in, so that a fix can be
// tried on it and shown to have changed nothing. Its steps are no part of the run: the job's observer
// does not see them, and they wait no longer than usual while the application starts.
type Form struct{ driver *driver.Driver }

// Values are those of the last step. In a loop they include the current line's.
func (f *Form) Values() bundles.Values { return f.driver.Values() }

// Look returns the current screen.
func (f *Form) Look(ctx context.Context) (*target.Screen, error) { return f.driver.Look(ctx) }

// LookAll returns the screen with what the platform knows of closed menus, tabs and sections.
func (f *Form) LookAll(ctx context.Context) (*target.Screen, error) { return f.driver.LookAll(ctx) }

// Do does a step and waits for what it expects. It refuses one that saves, since no ledger would know of it.
func (f *Form) Do(ctx context.Context, s *bundles.Step) error {
	if s.Sends() {
		return driver.Stopf(driver.Unexpected, nil, "The step saves, and only a run may send a save.")
	}
	return f.driver.Do(ctx, s)
}

// Await waits as a step does until the screen passes a test, and returns the last screen read.
func (f *Form) Await(ctx context.Context, passes func(*target.Screen) bool) (*target.Screen, bool) {
	return f.driver.Await(ctx, passes)
}

// FieldsHold returns a stop unless each field that the run filled still holds its value.
func (f *Form) FieldsHold(ctx context.Context) error { return f.driver.FieldsHold(ctx) }

// CloseMenus closes any open menu, since one holds the mouse and keyboard.
func (f *Form) CloseMenus(ctx context.Context) error { return f.driver.CloseMenus(ctx) }
