package secrets

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// Each child writes its environment into the working folder, which is searched.
func TestNoChildInheritsAPassword(t *testing.T) {
	t.Parallel()
	db := dbrig.Postgres(t)
	tr := follow(t, user.NewNurse(t, db))
	inFront, inQuery := account(t, db)
	tr.Env = append(tr.Env, "REPRISE_DB="+inFront, "REPRISE_DB_TOKEN="+head, "REPRISE_VNC_PASSWORD="+head,
		"REPRISE_GUEST_TOKEN="+head, "PGPASSWORD="+head, "CLINIC_PIN="+tail)
	tr.Write("b/flow.yaml", `version: 1
window: Nothing
launch: env >launched; exit 1
params:
  pin: {type: secret, env: CLINIC_PIN}
steps:
  - type: {param: pin}
    into: {role: textbox, label: PIN}
`)
	tr.do(2, nil, "run", "b", "--on-stop", "env >called")
	tr.do(2, nil, "record", "b", "--part", "reset")

	// The pin is Reprise's secret only where a flow names it.
	tr.Env = append(tr.Env, "CLINIC_PIN=")
	tr.Write("c.yaml", "version: 1\neffects:\n  - {kind: record_written, table: visit, match: {note: a}}\n")
	db.Run(t, "CREATE TABLE visit (note text)")
	tr.do(4, []string{"REPRISE_DB=" + inQuery}, "verify", "run", "c.yaml", "--", "sh", "-c", "env >verified")
	for _, file := range []string{"launched", "verified"} {
		if !strings.Contains(tr.Read(file), "REPRISE_HOME=") {
			t.Errorf("%s holds no environment to search", file)
		}
	}
}
