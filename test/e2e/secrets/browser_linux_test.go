package secrets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

const signInFlow = `version: 1
backend: browser
window: ` + clinic.Name + `
params:
  password: {type: secret}
steps:
  - type: ` + records.User + `
    into: {role: textbox, label: User}
  - type: {param: password}
    into: {role: textbox, label: Password}
  - press: enter
  - click: {role: row, showing: MR-1042}
`

func TestTheBrowsersProfileAndEnvironmentHoldNoPassword(t *testing.T) {
	t.Parallel()
	tr := follow(t, user.NewNurse(t, dbrig.SQLite(t)))
	tr.Clinic.Restart("--web=127.0.0.1:0")
	_, url, _ := strings.Cut(tr.AwaitLine(tr.Clinic.Process, clinic.ReadyLine), " at ")
	tr.Write("sign-in/flow.yaml", signInFlow+"url: "+url+"\n")
	tr.Write("browser", "#!/bin/sh\nenv >"+tr.Dir+"/browsed\nexec "+chromium.Program(t)+` "$@"`+"\n")
	wrapper := filepath.Join(tr.Dir, "browser")
	rig.Check(t, os.Chmod(wrapper, 0o700))
	tr.do(0, []string{"REPRISE_BROWSER=" + wrapper, "REPRISE_HEADLESS=1"}, "run", "sign-in")

	profile, err := os.ReadDir(filepath.Join(tr.State, "browser", "Default"))
	if len(profile) == 0 || !strings.Contains(tr.Read("browsed"), "PATH=") {
		t.Errorf("there is no profile or no environment to search: %v", err)
	}
}
