package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

// GTK times a double click by the wall clock, so a slow answer to its first half makes two clicks of it.
func TestOneDoubleClickOpensARowThatIsSlowToSelect(t *testing.T) {
	t.Parallel()
	u := user.New(t, rig.NewDesktop(t))
	script, err := filepath.Abs("testdata/slowlist.py")
	rig.Check(t, err)
	list := u.Start("/usr/bin/python3", script)
	u.Person("Slow list").See("{role: row, showing: Bob}")
	u.Write(
		"open/flow.yaml",
		"version: 1\nwindow: Slow list\nsteps:\n  - double_click: {role: row, showing: Bob, column: Name}\n"+
			"    expect: {role: label, showing: Record of Bob}\n    timeout: 3\n",
	)
	u.Run("open", nil).Want(replay.Unverified)
	rig.Eventually(t, "the record to open once", func() bool { return strings.Count(list.Output(), "opened Bob") == 1 })
}
