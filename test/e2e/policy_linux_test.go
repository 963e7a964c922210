package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/repair/policy"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

func sshKeygen(t *testing.T, n *user.Nurse, args ...string) {
	t.Helper()
	cmd := exec.Command("ssh-keygen", args...)
	cmd.Dir = n.Dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// withPolicy seats a nurse who has installed the policy "routine", which allows every class.
func withPolicy(t *testing.T) *user.Nurse {
	n := user.WithVisit(t)
	n.Write("routine.yaml", fmt.Sprintf(
		"version: 1\nexpires: %s\nflows: [visit]\nallow: [relabel, move, menu_path, dialog]\ndialogs: [Update available]\n",
		time.Now().AddDate(0, 1, 0).Format(time.DateOnly),
	))
	sshKeygen(t, n, "-t", "ed25519", "-N", "", "-f", "key")
	sshKeygen(t, n, "-Y", "sign", "-n", policy.Namespace, "-f", "key", "routine.yaml")
	wantOutput(t, n.Reprise("repair", "policy", "add", "routine.yaml"), 2, "is not trusted")
	wantOutput(t, n.Reprise("repair", "policy", "trust", "ada", "key.pub"), 0, "may sign")
	wantOutput(t, n.Reprise("repair", "policy", "add", "routine.yaml"), 0, "signed by ada")
	return n
}

func TestAPolicyAppliesAFixUntilItIsReverted(t *testing.T) {
	t.Parallel()
	n := withPolicy(t)
	n.Clinic.Restart(changed("relabel-button")...)
	id := n.Enter(numbered(1)).Want(replay.Verified).Repair
	wantOutput(t, n.Reprise("repair", "show", id, "--json"), 0, `"by":"policy routine, signed by ada"`,
		`"state":"canary"`)
	wantOutput(t, n.Reprise("repair", "revert", id), 0, "out of its bundle")
	n.Enter(numbered(2)).Want(replay.Halted, "Policy routine was not used", "was reverted")
	n.WantSaved(numbered(1))
}

func TestNoPolicyApprovesARecordCheckClickOrTheSave(t *testing.T) {
	t.Parallel()
	n := withPolicy(t)
	flow := n.Read("visit/flow.yaml")
	for change, why := range map[string]string{
		"notice-at-start": "admitted on a record check",
		"relabel-save":    "touches the save",
	} {
		n.Clinic.Restart(changed(change)...)
		n.Enter(numbered(1)).Want(replay.Halted, "Policy routine was not used", why)
	}
	n.WantSaved()
	if n.Read("visit/flow.yaml") != flow {
		t.Error("the flow has changed")
	}
}

func TestAnAlteredExpiredOrUntrustedPolicyIsNotUsed(t *testing.T) {
	t.Parallel()
	n := withPolicy(t)
	n.Clinic.Restart(changed("relabel-button")...)
	folder, err := filepath.Rel(n.Dir, policy.In(n.State).Dir)
	rig.Check(t, err)
	flow := n.Read("visit/flow.yaml")
	signed := n.Read("routine.yaml")
	sshKeygen(t, n, "-t", "ed25519", "-N", "", "-f", "stranger")
	for name, c := range map[string]struct{ text, key string }{
		"old":     {"version: 1\nexpires: 2020-01-31\nflows: [visit]\nallow: [relabel]\n", "key"},
		"foreign": {signed, "stranger"},
	} {
		n.Write(filepath.Join(folder, name+".yaml"), c.text)
		sshKeygen(t, n, "-Y", "sign", "-n", policy.Namespace, "-f", c.key, filepath.Join(folder, name+".yaml"))
	}
	n.Write(filepath.Join(folder, "routine.yaml"), strings.Replace(signed, "[visit]", "[visit, invoice]", 1))
	reasons := []string{"it was altered after it was signed", "it expired on 2020-01-31", "is not trusted"}
	n.Enter(numbered(1)).Want(replay.Halted, reasons...)
	wantOutput(t, n.Reprise("repair", "policy", "list"), 0, reasons...)
	n.WantSaved()
	if n.Read("visit/flow.yaml") != flow {
		t.Error("the flow has changed")
	}
}
