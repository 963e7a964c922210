//go:build linux

package linux_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

const quietOffice = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop><prop oor:name="FirstRun"><value>false</value></prop>
</item>
<item oor:path="/org.openoffice.Setup/Product"><prop oor:name="ooSetupLastVersion"><value>99.0</value></prop></item>
</oor:items>`

// A sheet has over a thousand columns, a million rows and no headers in its tree.
func TestASheetOfLibreOffice(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := filepath.Join(dir, "stock.csv")
	rig.Check(t, os.WriteFile(file, []byte("Code,Title\nC1,Bolts\nC2,Nuts\n"), 0o600))
	rig.Check(t, os.Mkdir(filepath.Join(dir, "user"), 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(dir, "user/registrymodifications.xcu"), []byte(quietOffice), 0o600))
	f := launchSwitchedOn(t, "stock.csv",
		"soffice", "-env:UserInstallation=file://"+dir, "--nologo", "--infilter=CSV:44,34,76,1", file)

	f.clickAtRest(backends.RoleCell, "Nuts")
	cell := f.hasKeys("the clicked cell", func(n backends.Node) bool { return n.Name == "Nuts" })
	if header := f.find(backends.RoleHeader, "B"); cell.Index != 1 || header.Index != 1 {
		t.Errorf("%+v is under %+v", cell, header)
	}
	f.send(backends.Text("Washers"), backends.Chord{Key: backends.Enter})
	f.find(backends.RoleCell, "Washers")
	f.rest()
	s := f.snapshot()
	table := s.Nodes[s.Nodes[s.Find(f.find(backends.RoleHeader, "B").Ref)].Parent]
	titles := slices.DeleteFunc(f.column(table.Ref), func(text string) bool { return text == "" })
	if !slices.Equal(titles, []string{"Title", "Bolts", "Washers"}) {
		t.Errorf("the column holds %q", titles)
	}
}
