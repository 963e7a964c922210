package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay"
)

const routine = "version: 1\nexpires: 2999-01-01\nflows: [visit]\nallow: [relabel, dialog]\ndialogs: [Tip of the day]\n" +
	"buttons: [Close]\n"

func keygen(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("ssh-keygen", args...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(routine)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ssh-keygen %v: %v: %s", args, err, out)
	}
}

// signed makes a trusted key, and signs the policy "routine" with it.
func signed(t *testing.T, keyType string, signing ...string) (folder Folder, path string) {
	dir := t.TempDir()
	folder = In(dir)
	path = filepath.Join(dir, "routine.yaml")
	keygen(t, dir, "-t", keyType, "-N", "", "-f", "key")
	if err := os.WriteFile(path, []byte(routine), 0o600); err != nil {
		t.Fatal(err)
	}
	keygen(t, dir, slices.Concat([]string{"-Y", "sign", "-f", "key"}, signing, []string{path})...)
	if _, err := folder.Trust("ada", filepath.Join(dir, "key.pub")); err != nil {
		t.Fatal(err)
	}
	return folder, path
}

func TestSignaturesAgreeWithOpenSSH(t *testing.T) {
	for keyType, hash := range map[string]string{"ed25519": "sha512", "ecdsa": "sha256", "rsa": "sha512"} {
		t.Run(keyType, func(t *testing.T) {
			t.Parallel()
			folder, path := signed(t, keyType, "-n", Namespace, "-O", "hashalg="+hash)
			if p, err := folder.Add(path); err != nil || p.Signer != "ada" {
				t.Fatalf("signed by %q: %v", p.Signer, err)
			}
			keygen(t, folder.Dir, "-Y", "verify", "-f", signersFile, "-I", "ada", "-n", Namespace, "-s",
				"routine.yaml.sig")
			if err := folder.Remove("routine"); err != nil {
				t.Fatal(err)
			}
			if left, err := folder.List(); len(left) > 0 || err != nil {
				t.Errorf("%v are left: %v", left, err)
			}
		})
	}
}

func TestASignatureForSomethingElseIsRefused(t *testing.T) {
	folder, path := signed(t, "ed25519", "-n", "git")
	if _, err := folder.Add(path); err == nil || !strings.Contains(err.Error(), `signed for "git"`) {
		t.Errorf("got %v", err)
	}
}

func TestNoAlteredPolicyKeepsItsSignature(t *testing.T) {
	_, path := signed(t, "ed25519", "-n", Namespace)
	signature, _ := os.ReadFile(path + signatureExtension)
	rapid.Check(t, func(t *rapid.T) {
		altered := []byte(routine)
		altered[rapid.IntRange(0, len(altered)-1).Draw(t, "at")] ^= rapid.ByteMin(1).Draw(t, "bits")
		if _, err := signedBy(altered, signature); err == nil {
			t.Fatalf("%q is accepted", altered)
		}
	})
}

func TestAMalformedPolicyNamesItsFault(t *testing.T) {
	for edit, want := range map[[2]string]string{
		{"2999-01-01", "soon"}:        "expires must be a date",
		{"expires: 2999-01-01\n", ""}: "expires must be a date",
		{"[visit]", "[]"}:             "at least one bundle",
		{"relabel", "confirmation"}:   "allow takes",
		{", dialog]", "]"}:            "go together",
		{"flows", "flow"}:             "flows",
	} {
		_, err := Parse("p.yaml", []byte(strings.Replace(routine, edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q: got %v, want %q", edit, err, want)
		}
	}
}

func TestWhatAPolicyMayApprove(t *testing.T) {
	policy, err := Parse("p.yaml", []byte(routine))
	if err != nil {
		t.Fatal(err)
	}
	click := func(name string) *bundles.Step {
		return &bundles.Step{Click: &bundles.Target{Role: backends.RoleButton, Name: name}}
	}
	relabel := func(at int, from, to string) *repair.Proposal {
		return &repair.Proposal{
			Basis:   repair.SameAction,
			Classes: []repair.Class{repair.Relabel},
			Edits:   []bundles.Edit{{Place: bundles.Place{Index: at}, Old: click(from), New: click(to)}},
		}
	}
	dismissal := func(title string, basis repair.Basis) *repair.Proposal {
		step := click("Close")
		step.If = &bundles.Target{Role: backends.RoleDialog, Name: title}
		return &repair.Proposal{
			Basis:   basis,
			Untried: true,
			Classes: []repair.Class{repair.Dialog},
			Edits:   []bundles.Edit{{New: step}},
		}
	}
	reverted := relabel(3, "Find", "Search")
	reverted.State = repair.Reverted
	reverted.Decisions = []repair.Decision{{State: repair.Reverted, By: "ada"}}
	otherButton := dismissal("Tip of the day", repair.RecordIdentity)
	otherButton.Edits[0].New.Click.Name = "Later"
	menuButton := relabel(1, "New", "Add")
	menuButton.Untried = true
	moved := relabel(1, "New", "New")
	moved.Classes = []repair.Class{repair.Move}
	for _, c := range []struct {
		proposal *repair.Proposal
		profile  replay.Profile
		want     string
	}{
		{relabel(1, "New", "Add"), replay.Standard, ""},
		{dismissal("Tip of the Day", repair.RecordIdentity), replay.Standard, ""},
		{relabel(1, "New", "Add"), replay.Regulated, "regulated"},
		{relabel(1, "Save", "Store"), replay.Demo, "touches the save"},
		{relabel(5, "Find", "Look up"), replay.Standard, "was reverted"},
		{moved, replay.Standard, "class move"},
		{dismissal("Update", repair.RecordIdentity), replay.Standard, "does not name"},
		{otherButton, replay.Standard, "under buttons"},
		{menuButton, replay.Standard, "not tried"},
		{dismissal("Tip of the day", repair.RecordCheck), replay.Standard, "record check"},
	} {
		err := Installed{Policy: policy}.allows(c.proposal, c.profile, []*repair.Proposal{reverted})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.proposal.Diff(), err, c.want)
		}
	}
}
