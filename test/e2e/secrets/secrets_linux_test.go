package secrets

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

var timeouts = regexp.MustCompile(`(?m)^ +timeout: .*\n`)

func entering(reason string, flags ...string) []string {
	return slices.Concat([]string{"run", "visit"}, user.VisitParams(user.Visit).With("reason", reason).Flags(), flags)
}

func TestADaysWorkLeavesNoPassword(t *testing.T) {
	t.Parallel()
	db := dbrig.Postgres(t)
	shared := dbrig.Postgres(t)
	tr := follow(t, user.NewNurse(t, db))
	inFront, inQuery := account(t, db)
	sharedInFront, sharedInQuery := account(t, shared)
	tr.Env = append(tr.Env, "REPRISE_DB="+inFront)
	tr.record()
	tr.ListCodes()

	tr.Clinic.Restart()
	flow := tr.Read("visit/flow.yaml")
	// A sign-in is otherwise given half a minute.
	tr.Write("visit/flow.yaml",
		strings.Replace(timeouts.ReplaceAllString(flow, ""), "press: enter\n", "press: enter\n    timeout: 2\n", 1))
	tr.do(3, []string{"REPRISE_SECRET_PASSWORD=" + password}, entering("Wrong password", "--on-stop", "env >calls")...)
	if !strings.Contains(tr.Read("calls"), "REPRISE_REASON=") {
		t.Error("the command at the stop left no environment to search")
	}
	tr.Write("visit/flow.yaml", flow)
	tr.Clinic.Restart("--change", "relabel-button")
	stop := tr.Result(tr.do(3, nil, entering("A fix", "--json", "--db", inQuery)...))
	tr.do(0, nil, "repair", "show", stop.Repair, "--json")
	tr.do(0, nil, "report", stop.ID, "-o", "stop.html")
	tr.do(0, nil, "verify", "ledger", "--json")
	tr.do(2, nil, entering("As a flag", "--param", "password="+password)...)
	tr.Clinic.Restart()
	tr.serveAnAgent()

	// The list is the user's own file, and lies outside the folders that are searched.
	list := filepath.Join(t.TempDir(), "list.json")
	write := func(reason string) {
		row, _ := json.Marshal(user.VisitParams(user.Visit).With("reason", reason).With("Password", password))
		rig.Check(t, os.WriteFile(list, row, 0o600))
	}
	write("Listed")
	tr.do(0, nil, "check", "visit", "--rows", list)
	tr.do(0, nil, "run", "visit", "--rows", list, "--results", "results.xlsx", "--json")

	write("Queued")
	tr.Clinic.Restart()
	tr.do(0, []string{"REPRISE_STORE=" + sharedInFront}, "queue", "add", "visit", "--rows", list)
	tr.do(0, []string{"REPRISE_STORE=" + sharedInQuery}, "worker", "--drain", "--db", inQuery)
	tr.do(0, []string{"REPRISE_STORE=" + sharedInQuery}, "queue", "status", "--json")
	tr.searchDump(shared, "Queued")
	tr.shadow(inQuery)
}

func TestNoRefusalQuotesAPassword(t *testing.T) {
	t.Parallel()
	db := dbrig.Postgres(t)
	tr := follow(t, user.NewNurse(t, db))
	inFront, inQuery := account(t, db)
	rude := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		_ = r.Write(w)
	}))
	rude.Config.ReadHeaderTimeout = 200 * time.Millisecond // It hangs up on a database's client.
	rude.Start()
	defer rude.Close()
	server := fmt.Sprint("127.0.0.1:", db.Server.Port)
	other := rude.Listener.Addr().String()
	tr.Write("c.yaml", "version: 1\neffects:\n  - {kind: record_written, table: visit, match: {note: a}}\n")
	tr.Write("b/flow.yaml", "version: 1\nwindow: W\nsteps:\n  - press: enter\n")
	for _, address := range []string{
		strings.Replace(inFront, tail, tail+"x", 1), inQuery + "x", // a wrong password
		strings.Replace(inFront, server, other, 1), strings.Replace(inQuery, server, other, 1), // no such server
		inFront + "x", inFront + "?sslmode=x", inQuery + "&connect_timeout=x", " " + inFront, `"` + inFront + `"`,
		"postgres://me:" + password + "@" + server + "/db",
		// With no escaping, a password that starts with digits reads as a port and a database.
		"postgres://" + server + "/" + head + "@" + server + "/db", "postgres://" + server + "?" + head + "@" + server + "/db",
		"mysql://me:" + password + "@" + other + "/db", "fhir+http://me:" + head + "@" + other,
	} {
		tr.do(2, nil, "verify", "run", "c.yaml", "--db", address, "--", "true")
		tr.do(2, []string{"REPRISE_STORE=" + address}, "queue", "status")
		tr.do(2, nil, "practice", "--db", address)
	}
	tr.do(2, []string{"REPRISE_DB_TOKEN=" + head}, "verify", "recheck", "--db", "fhir+"+rude.URL)
	tr.do(2,
		[]string{"REPRISE_DB_TOKEN_URL=" + rude.URL, "REPRISE_DB_CLIENT_ID=me", "REPRISE_DB_CLIENT_SECRET=" + password},
		"verify", "recheck", "--db", "fhir+"+rude.URL)

	// An address in the wrong place.
	for _, address := range []string{inFront, inQuery} {
		for _, args := range [][]string{
			{address}, {"run", address, "--json"}, {"worker", address},
			{"run", "b", "--rows", address}, {"run", "b", "--limit", address}, {"run", "b", "--param", address},
		} {
			tr.do(2, nil, args...)
		}
		tr.do(2, nil, "record", "new", "--window", "W", "--launch", "true "+address)
	}
	for _, address := range []string{"http://me:" + head + "@" + other, rude.URL + "/?user=me&password=" + head} {
		if out := tr.do(2, nil, "record", "new", "--backend", "browser", "--url",
			address); !strings.Contains(out.Stderr, "stored in the bundle") {
			t.Errorf("%s: %s", address, out.Stderr)
		}
	}
}
