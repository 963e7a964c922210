package shadow_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/shadow"
	"github.com/reprise/reprise/verifier/verdict"
)

// TestTheCommand kills the binary in the middle of a write, starts it again, and opens its report in a browser.
func TestTheCommand(t *testing.T) {
	t.Parallel()
	const secret, markup = "s3cret-Token-9f8e7d6c", "<img src=x>"
	p := newScriptedApp(t, dbrig.Postgres(t))
	out := t.TempDir()
	p.db.Run(t, `CREATE TABLE "`+markup+`" (id serial PRIMARY KEY)`)
	config := configure(t, preamble(p.URL)+longHold+"recheck_s: 3\n"+noteRoutes, noteContract)
	command := func() *exec.Cmd {
		return exec.Command(rig.Reprise(t), "shadow", "--config", config, "--out", out, "--db", p.db.URL)
	}
	start := func() (*desktop.Process, string) {
		process, err := desktop.Spawn(command())
		rt.Must(t, err)
		t.Cleanup(process.Stop)
		line, err := process.AwaitLine(rig.Context(t), "Listening at")
		rt.Must(t, err)
		return process, strings.Fields(line)[2]
	}
	read := func() (r shadow.Report) {
		data, err := os.ReadFile(filepath.Join(out, "report.json"))
		rt.Must(t, err)
		rt.Must(t, json.Unmarshal(data, &r))
		return r
	}
	reach := func(writes, pending, owed int) {
		await(t, "the report", func() bool {
			r := read()
			return len(r.Writes) == writes && r.Counts[shadow.Pending] == pending && r.Owed == owed
		})
	}

	first, url := start()
	note(t, url, 1, secret, insert(1, secret), "Authorization", "Bearer "+secret, "Cookie", "session="+secret)
	note(t, url, 2, "b", insert(2, "b")+`INSERT INTO "`+markup+`" DEFAULT VALUES`)
	send(t, "POST", url+"/reset/"+secret+"?key="+secret, formType, "password="+secret, "Status", "401")
	reach(3, 0, 0)
	if text, _ := command().CombinedOutput(); !strings.Contains(string(text), "another shadow mode") {
		t.Errorf("a second start on the folder said %q", text)
	}
	p.together.Add(2)
	client := dial(t, url)
	fmt.Fprint(client, post("Together: yes\r\n", ""))
	reach(4, 1, 0)
	rt.Must(t, first.Signal(syscall.SIGKILL))
	<-first.Done()
	p.together.Done()
	before := []expectation{confirmed, refuted(verdict.OtherTable), refused}
	want(t, read().Writes, append(before, expectation{outcome: shadow.Pending})...)

	// A recheck that is owed when the command ends is performed at the next start.
	second, url := start()
	note(t, url, 3, "c", insert(3, "c"))
	rt.Must(t, second.Signal(syscall.SIGINT))
	<-second.Done()
	rt.Equal(t, second.ExitCode(), 4)
	rt.Equal(t, read().Owed, 1)
	p.db.Run(t, "UPDATE note SET body = 'spoilt' WHERE owner = 3")
	third, _ := start()
	reach(5, 0, 0)
	late := expectation{shadow.Reversed, verdict.OtherRow}
	want(t, read().Writes, append(before, uncertain(verdict.Unchecked), late)...)
	want(t, read().Reversals, late)
	third.Stop()

	everything := first.Output() + second.Output() + third.Output()
	rt.Must(t, filepath.WalkDir(out, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // A folder has none.
		everything += string(data)
		return err
	}))
	if strings.Contains(everything, secret) || strings.Contains(everything, ":"+dbrig.Password+"@") {
		t.Error("a credential is in the output or the folder")
	}

	page := render(t, filepath.Join(out, "report.html"))
	_, page, _ = strings.Cut(page, "<h1>")
	sections := strings.Split(page, "<section")
	for i, texts := range [][]string{
		{"3 of 5", "wait for a baseline"},
		{`id="reversals"`, "After the verdict", "body changed"},
		{`id="findings"`, "in &lt;img src=x&gt;, a row was added", "stopped before it had checked"},
		{`id="writes"`, "POST /reset/*", "Upstream turned it down"},
	} {
		for _, text := range texts {
			if !strings.Contains(sections[i], text) {
				t.Errorf("no %q in %s", text, sections[i])
			}
		}
	}
	if strings.Contains(sections[2], "After the verdict") {
		t.Error("the reversal is among the first findings")
	}
}

// render gives a page as Chromium has built it, and leaves a picture of it among the test's artifacts.
func render(t *testing.T, path string) string {
	return rig.Output(
		t,
		exec.Command(chromium.Program(t), "--headless", "--no-sandbox", "--disable-background-networking",
			"--user-data-dir="+t.TempDir(), "--window-size=1200,900",
			"--screenshot="+filepath.Join(t.ArtifactDir(), "report.png"), "--dump-dom", "file://"+path),
	)
}
