package shadow_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/shadow"
	"github.com/reprise/reprise/verifier/verdict"
)

const (
	noteContract = `version: 1
effects:
  - {kind: record_written, table: note, match: {owner: {param: owner}, body: {param: body}}}
frame:
  database:
    allow_tables: [{table: log}]
timeout_s: 0.3
quiet_ms: 50
`
	noteRoutes = `routes:
  - {request: "POST /search", ignore: true}
  - {request: "POST /people/{id}/notes", contract: contract.yaml, params: {owner: path.id, body: json.note.0.text}}
  - request: POST /form
    when: {form.do: save}
    contract: contract.yaml
    params: {owner: query.id, body: form.text}
    defaults: {body: null}
`
	stray = "INSERT INTO charge DEFAULT VALUES;"
)

// scriptedApp is an application that does what each request's headers tell it to.
type scriptedApp struct {
	*httptest.Server
	db *dbrig.DB
	// together holds a request with the header Together until the others have come.
	together sync.WaitGroup
}

func newScriptedApp(t testing.TB, db *dbrig.DB) *scriptedApp {
	db.Run(
		t,
		`CREATE TABLE note (id serial PRIMARY KEY, owner int, body text); CREATE TABLE charge (id serial PRIMARY KEY); CREATE TABLE log (line text)`,
	)
	p := &scriptedApp{db: db}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.Header.Get("Together") != "" {
			p.together.Done()
			p.together.Wait()
		}
		if statements := r.Header.Get("Run"); statements != "" {
			db.Run(t, statements)
		}
		status := http.StatusOK
		_, _ = fmt.Sscan(r.Header.Get("Status"), &status)
		w.WriteHeader(status)
	}))
	t.Cleanup(p.Close)
	return p
}

func insert(owner int, body string) string {
	return fmt.Sprintf("INSERT INTO note (owner, body) VALUES (%d, '%s'); INSERT INTO log VALUES ('saved');",
		owner, body)
}

func note(t testing.TB, base string, owner int, text, statements string, headers ...string) {
	send(
		t,
		"POST",
		fmt.Sprintf("%s/people/%d/notes", base, owner),
		jsonType,
		fmt.Sprintf(`{"note": [{"text": %q}]}`, text),
		append(headers, "Run", statements)...)
}

func watchScriptedApp(t *testing.T, config, contract string) (*scriptedApp, *watcher) {
	t.Parallel()
	p := newScriptedApp(t, dbrig.Postgres(t))
	return p, watch(t, open(t, p.db.URL), p.URL, longHold+config, contract)
}

func TestWritesInARow(t *testing.T) {
	_, w := watchScriptedApp(t, "recheck_s: 0.5\n"+noteRoutes, noteContract)
	url := w.URL()
	note(t, url, 1, "a", insert(1, "a"))
	note(t, url, 1, "a", insert(1, "a"), "Status", "504")
	note(t, url, 2, "b", insert(2, "B"))
	note(t, url, 3, "c", insert(3, "c")+insert(3, "c"))
	note(t, url, 4, "d", insert(4, "d")+stray)
	note(t, url, 5, "e", "INSERT INTO log VALUES ('denied')", "Status", "403")
	note(t, url, 6, "f", insert(6, "f"), "Status", "500")
	send(t, "POST", url+"/search", formType, "")
	send(t, "POST", url+"/form?id=7", formType, gzipped("do=save&text=g+%26"), "Content-Encoding", "gzip", "Run",
		insert(7, "g &"))
	send(t, "POST", url+"/form?id=8", formType, "do=save", "Run", "INSERT INTO note (owner) VALUES (8)")
	send(
		t,
		"POST",
		url+"/form?id=9",
		"multipart/form-data; boundary=b",
		"--b\r\nContent-Disposition: form-data; name=\"do\"\r\n\r\nsave\r\n--b\r\nContent-Disposition: form-data; name=\"text\"\r\n\r\ni\r\n--b--\r\n",
		"Run",
		insert(9, "i"),
	)
	send(t, "POST", url+"/form?id=10", formType, "do=save&text=j&text=k", "Run", insert(10, "j"))
	send(t, "POST", url+"/form", formType, "do=bill", "Run", stray)
	send(t, "POST", url+"/people/11/notes", jsonType, "{", "Status", "400")
	send(t, "POST", url+"/people/12/notes", jsonType, gzipped(strings.Repeat(" ", 17<<20)), "Content-Encoding", "gzip")
	note(t, url, 13, "lost", "")
	note(t, url, 14, "n", insert(14, "n"))
	want(
		t,
		w.rechecked().Writes,
		confirmed,
		confirmed,
		refuted(verdict.WrongValue),
		refuted(verdict.Duplicate),
		refuted(verdict.OtherTable),
		refused,
		refuted(verdict.OtherRow),
		confirmed,
		confirmed,
		confirmed,
		uncertain(verdict.Unchecked),
		uncertain(verdict.OtherTable),
		refused,
		uncertain(verdict.Unchecked),
		uncertain(verdict.NotWritten),
		confirmed,
	)
}

func TestMoreWritesThanSnapshots(t *testing.T) {
	p, w := watchScriptedApp(t, noteRoutes, noteContract)
	for i := range 60 {
		note(t, w.URL(), i, "a", insert(i, "a"))
	}
	rt.Equal(t, w.stop().Counts, map[shadow.Outcome]int{shadow.Confirmed: 60})
	rt.Equal(t, p.db.Text(t, "SELECT count(*) FROM note"), "60")
}

func TestASaveThatLandsAfterItsReply(t *testing.T) {
	p, w := watchScriptedApp(t, noteRoutes, strings.Replace(noteContract, "0.3", "100", 1))
	note(t, w.URL(), 1, "queued", "")
	note(t, w.URL(), 2, "b", insert(2, "b"))
	note(t, w.URL(), 3, "c", insert(3, "c"))
	await(t, "the second verdict", func() bool { return w.Report().Counts[shadow.Confirmed] > 0 })
	p.db.Run(t, insert(1, "queued"))
	want(t, w.settled(), confirmed, confirmed, confirmed)
}

func TestOverlappingWrites(t *testing.T) {
	p, w := watchScriptedApp(t, noteRoutes, noteContract)
	// Each is for the owner 1 with the text a, 2 with b, and so on, unless same is set.
	together := func(same bool, statements ...string) []shadow.Record {
		var group sync.WaitGroup
		before := len(w.Report().Writes)
		p.together.Add(len(statements))
		for i, s := range statements {
			n := i
			if same {
				n = 0
			}

			group.Go(func() { note(t, w.URL(), n+1, string(rune('a'+n)), s, "Together", "yes") })
			await(t, "the write to be admitted", func() bool { return len(w.Report().Writes) > before+i })
		}
		group.Wait()
		return w.settled()[before:]
	}
	a := insert(1, "a")
	b := insert(2, "b")
	c := insert(3, "c")
	want(t, together(false, a, b, c), confirmed, confirmed, confirmed)
	want(t, together(true, a, a, a), confirmed, confirmed, confirmed)
	want(t, together(true, a, ""), confirmed, uncertain(verdict.NotWritten))
	want(t, together(false, insert(1, "x"), b, c+c), refuted(verdict.WrongValue), confirmed, refuted(verdict.Duplicate))
	want(t, together(false, a, "", insert(9, "c")), confirmed, refuted(""), refuted(verdict.WrongValue))
	want(t, together(false, a+stray, b), uncertain(verdict.SharedBlame), uncertain(verdict.SharedBlame))
}

func TestLists(t *testing.T) {
	_, w := watchScriptedApp(t, `routes:
  - request: PUT /notes
    contract: contract.yaml
    params: {owner: json.owner}
    lists: {notes: {from: json.notes, fields: {body: text}}}
`, `version: 1
effects:
  - {kind: new_records, table: note, match: {owner: {param: owner}}, each: notes, records: [{body: {param: body}}]}
frame: {database: {allow_tables: [{table: log}]}}
timeout_s: 0.1
`)
	const body = `{"owner": 1, "notes": [{"text": "a"}, {"text": "b"}]}`
	send(t, "PUT", w.URL()+"/notes", jsonType, body, "Run", insert(1, "b")+insert(1, "a"))
	send(t, "PUT", w.URL()+"/notes", jsonType, body, "Run", insert(1, "a"))
	send(t, "PUT", w.URL()+"/notes", jsonType, `{"owner": 1}`)
	want(t, w.settled(), confirmed, refuted(verdict.Missing), uncertain(verdict.Unchecked))
}

func TestAContractForAnotherDatabaseIsRefused(t *testing.T) {
	config, err := shadow.Load(configure(t, preamble("http://127.0.0.1:1")+noteRoutes, noteContract))
	rt.Must(t, err)
	_, err = shadow.Open(t.Context(), config, emptyDatabase(t), shadow.Options{})
	rt.WantError(t, err, "contract.yaml: the table note has no column")
}

// A crash can come after the ledger has a verdict and before the journal has its line.
func TestAJournalCatchesUpWithItsLedger(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		recheck   string
		linesKept int
	}{
		"a verdict": {"recheck_s: 0\n", 1},
		"a recheck": {"recheck_s: 0.001\n", 2},
	} {
		t.Run(name, func(t *testing.T) {
			app := newScriptedApp(t, dbrig.Postgres(t))
			dir := t.TempDir()
			reader := open(t, app.db.URL)
			start := func() *watcher {
				return watchInto(t, dir, reader, app.URL, longHold+c.recheck+noteRoutes, noteContract)
			}
			first := start()
			note(t, first.URL(), 1, "a", insert(1, "a"))
			want(t, first.rechecked().Writes, confirmed)
			first.stop()

			path := filepath.Join(dir, "writes.jsonl")
			text, err := os.ReadFile(path)
			rt.Must(t, err)
			lines := slices.Collect(bytes.Lines(text))
			rt.Equal(t, len(lines), c.linesKept+1)
			rt.Must(t, os.WriteFile(path, bytes.Join(lines[:c.linesKept], nil), 0o600))
			want(t, start().rechecked().Writes, confirmed)
		})
	}
}
