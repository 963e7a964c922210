package clinicrig

import (
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// Clinic is the practice app on a desktop.
type Clinic struct {
	*desktop.Process
	DB *dbrig.DB
	// Env holds variables for the next start, such as GDK_SCALE=2.
	Env []string

	t       testing.TB
	desktop *rig.Desktop
}

// New prepares the application without starting it.
func New(t testing.TB, d *rig.Desktop, db *dbrig.DB) *Clinic {
	return &Clinic{DB: db, t: t, desktop: d}
}

// Open starts the application with flags of `reprise practice`, such as "--signed-in".
func Open(t testing.TB, d *rig.Desktop, db *dbrig.DB, flags ...string) *Clinic {
	t.Helper()
	c := New(t, d, db)
	c.Restart(flags...)
	return c
}

// Restart stops the application if it is running, and starts it with these flags on the same database.
// It returns once the window is up.
func (c *Clinic) Restart(flags ...string) {
	c.t.Helper()
	if c.Process != nil {
		c.Stop()
	}
	cmd := c.desktop.Command(rig.Reprise(c.t), append([]string{"practice", "--db", c.DB.URL}, flags...)...)
	cmd.Env = append(cmd.Env, c.Env...)
	c.Process = c.desktop.StartCommand(cmd)
	c.desktop.AwaitLine(c.Process, clinic.ReadyLine)
}

// Findings reads what has happened so far from the database.
func (c *Clinic) Findings() judge.Findings {
	c.t.Helper()
	findings, err := judge.Read(c.t.Context(), c.DB.DB)
	rig.Check(c.t, err)
	return findings
}
