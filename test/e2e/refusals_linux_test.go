package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestRowsThatAWindowRefusesLoseNoOtherAndANoticeIsWaitedOut(t *testing.T) {
	t.Parallel()
	db := dbrig.SQLite(t)
	db.Run(t, "CREATE TABLE parcel (id INTEGER PRIMARY KEY, label TEXT)")
	u := user.New(t, rig.NewDesktop(t))
	script, err := filepath.Abs("testdata/parcels.py")
	rig.Check(t, err)
	u.Start("/usr/bin/python3", script, strings.TrimPrefix(db.URL, "sqlite:"))
	u.Person("Parcels").See("{role: button, name: New}")
	u.Write("parcel/flow.yaml", `version: 1
window: Parcels
params: {label: {type: text}}
steps:
  - click: {role: button, name: New}
  - {type: {param: label}, into: {role: textbox, label: Label}}
  - click: {role: button, name: Save}
    identity: {role: dialog, name: New parcel}
    saves: contract.yaml
    expect_gone: {role: dialog, name: New parcel}
`)
	u.Write("parcel/contract.yaml", `version: 1
effects: [{kind: record_written, table: parcel, match: {label: {param: label}}}]
frame: {database: {}}
timeout_s: 2
`)
	u.Write("parcels.csv", "label\nBooks\nAcid\nShoes\nAnvil\nTea\n")
	out := u.Reprise("run", "parcel", "--rows", "parcels.csv", "--db", db.URL, "--json")
	const halted = 3
	labels := db.Text(t, "SELECT coalesce(group_concat(label), '') FROM parcel")
	quoted := strings.Contains(out.Stdout, "We do not carry that") && strings.Contains(out.Stdout, "under 30 kg")
	if out.Code != halted || labels != "Books,Shoes,Tea" || !quoted {
		t.Errorf("exit %d with the parcels %q:\n%s%s", out.Code, labels, out.Stdout, out.Stderr)
	}
}
