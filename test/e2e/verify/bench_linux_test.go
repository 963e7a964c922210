package verify

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/ledger"
)

const benchContract = `version: 1
effects: [{kind: record_written, table: visit, match: {note: {param: note}}}]
frame: {database: {}}
quiet_ms: 1
`

// office has a database and a ledger that have each seen a number of writes, a tenth of them held.
type office struct {
	*testing.B
	dir   string
	db    *dbrig.DB
	notes int
}

func newOffice(b *testing.B, size int) *office {
	o := &office{B: b, dir: b.TempDir(), db: dbrig.SQLite(b)}
	o.db.Run(b, fmt.Sprintf(`CREATE TABLE visit (id INTEGER PRIMARY KEY, note TEXT);
		WITH RECURSIVE s(g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < %d) INSERT INTO visit (note) SELECT 'Old ' || g FROM s`, size))
	o.write("visit.yaml", benchContract)
	o.write("late.yaml", benchContract+"recheck_after_s: 0.001\n")
	o.save("run", "visit.yaml")
	state, err := store.OpenAt(b.Context(), filepath.Join(o.dir, "state"), "")
	rig.Check(b, err)
	defer state.Close()
	entries, err := state.Entries(b.Context(), ledger.Filter{})
	rig.Check(b, err)
	for i := range size {
		e := *entries[0]
		e.ID = fmt.Sprint("old", i)
		e.Key = fmt.Sprint(i)
		e.Updated = e.Updated.Add(-time.Hour)
		if i%10 == 0 {
			e.State = ledger.Held
		}
		rig.Check(b, state.AddEntry(b.Context(), &e))
	}
	return o
}

func (o *office) write(name, text string) {
	rig.Check(o, os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600))
}

func (o *office) command(args ...string) *exec.Cmd {
	cmd := exec.Command(rig.Reprise(o), args...)
	cmd.Dir = o.dir
	cmd.Env = append(os.Environ(), "REPRISE_HOME="+filepath.Join(o.dir, "state"), "REPRISE_STORE=",
		"REPRISE_DB="+o.db.URL)
	return cmd
}

func (o *office) verify(args ...string) {
	rig.Output(o, o.command(append([]string{"verify"}, args...)...))
}

func (o *office) note() (text, insert string) {
	o.notes++
	text = fmt.Sprint("Note ", o.notes)
	return text, "INSERT INTO visit (note) VALUES ('" + text + "')"
}

func (o *office) save(args ...string) {
	text, insert := o.note()
	o.verify(append(args, "--param", "note="+text, "--", "sqlite3", o.db.Name, insert)...)
}

// time reports the median of five calls, each after prepare.
func (o *office) time(name string, prepare, call func()) {
	var times []time.Duration
	for range 5 {
		prepare()
		start := time.Now()
		call()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	o.ReportMetric(times[2].Seconds()*1000, name+"-ms")
}

func nothing() {}

// BenchmarkVerbs times each verb through the binary, with few earlier writes and with many.
func BenchmarkVerbs(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			o := newOffice(b, size)
			settled := 0
			o.time("learn", nothing, func() { o.save("learn", "-o", filepath.Join(b.TempDir(), "learned.yaml")) })
			o.time("run", nothing, func() { o.save("run", "visit.yaml") })
			o.time("recheck", func() { o.save("run", "late.yaml") }, func() { o.verify("recheck") })
			o.time("ledger", nothing, func() { o.verify("ledger") })
			o.time("ledger-held", nothing, func() { o.verify("ledger", "--held") })
			o.time("ledger-all", nothing, func() { o.verify("ledger", "--limit", "0", "--json") })
			o.time(
				"settle",
				func() { settled += 10 },
				func() { o.verify("ledger", "settle", fmt.Sprint("old", settled), "--reason", "seen") },
			)
			o.serve()
			o.shadow(size)
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (o *office) serve() {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).
		Connect(o.Context(), &mcp.CommandTransport{Command: o.command("verify", "serve")}, nil)
	rig.Check(o, err)
	defer session.Close()
	call := func(tool string, arguments map[string]any) map[string]any {
		result, err := session.CallTool(o.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil || result.IsError {
			o.Fatalf("%s: %v %v", tool, err, result)
		}
		answer, _ := result.StructuredContent.(map[string]any)
		return answer
	}
	o.time("serve-write", nothing, func() {
		text, insert := o.note()
		begun := call("verify_begin", map[string]any{
			"contract": "visit.yaml", "params": map[string]string{"note": text},
		})
		o.db.Run(o, insert)
		if result := call("verify_check", map[string]any{
			"attempt": begun["attempt"],
		}); result["verdict"] != "CONFIRMED" {
			o.Fatal(result)
		}
	})
}

// shadow starts on a folder whose journal has a number of writes.
func (o *office) shadow(size int) {
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		o.db.Run(o, "INSERT INTO visit (note) VALUES ('"+r.URL.Query().Get("note")+"')")
	}))
	defer app.Close()
	o.write(
		"shadow.yaml",
		"version: 1\nlisten: 127.0.0.1:0\nrecheck_s: 0\nupstream: "+app.URL+
			"\nroutes: [{request: POST /visits, contract: visit.yaml, params: {note: query.note}}]\n",
	)
	var process *desktop.Process
	var address string
	start := func() {
		var err error
		process, err = desktop.Spawn(o.command("shadow", "--config", "shadow.yaml", "--out", "."))
		rig.Check(o, err)
		o.Cleanup(process.Stop)
		line, err := process.AwaitLine(rig.Context(o), "Listening at")
		rig.Check(o, err)
		address = strings.Fields(line)[2]
	}
	stop := func() {
		rig.Check(o, process.Signal(syscall.SIGINT))
		if process.ExitCode() != 0 {
			o.Fatal(process.Output())
		}
	}
	post := func() {
		o.notes++
		response, err := http.Post(fmt.Sprint(address, "/visits?note=n", o.notes), "", nil)
		rig.Check(o, err)
		rig.Check(o, response.Body.Close())
	}
	start()
	post()
	stop()
	journal, err := os.ReadFile(filepath.Join(o.dir, "writes.jsonl"))
	rig.Check(o, err)
	var lines strings.Builder
	for i := range size {
		lines.WriteString(strings.ReplaceAll(string(journal), `"number":1,`, fmt.Sprintf(`"number":%d,`, i+1)))
	}
	o.write("writes.jsonl", lines.String())
	start()
	o.time("shadow-start", stop, start)
	o.time("shadow-write", nothing, post)
	stop()
}
