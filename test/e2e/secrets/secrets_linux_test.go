package secrets

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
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
	tr.Write(
		"visit/flow.yaml",
		strings.Replace(timeouts.ReplaceAllString(flow, ""), "press: enter\n", "press: enter\n    timeout: 2\n", 1),
	)
	tr.do(
		3,
		[]string{"REPRISE_SECRET_PASSWORD=" + password},
		entering("Wrong password", "--on-stop", `echo "$REPRISE_REASON" >calls`)...)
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

func (tr *trail) record() {
	tr.Clinic.Restart()
	flags := user.Params{"mrn": "MR-1042", "follow_up": "yes"}.Flags()
	recorder := tr.StartCommand(tr.Command(append([]string{"record", "visit", "--window", clinic.Name}, flags...)...))
	tr.AwaitLine(recorder, "Recording")
	user.ShowVisit(tr.Person(clinic.Name))
	tr.searchFiles() // A recording under way has files too.
	if err := recorder.Signal(syscall.SIGINT); err != nil || recorder.ExitCode() != 0 {
		tr.t.Fatalf("record failed: %v", err)
	}
	tr.search("the recorder's output", []byte(recorder.Output()))
}

func (tr *trail) serveAnAgent() {
	var log strings.Builder
	server := tr.Command("mcp")
	server.Stderr = &log
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(tr.t.Context(), &mcp.CommandTransport{Command: server}, nil)
	rig.Check(tr.t, err)
	params := user.VisitParams(user.Visit).With("reason", "By an agent")
	for _, call := range []struct {
		tool      string
		arguments map[string]any
		want      string
	}{
		{"list_flows", nil, "visit"},
		{"verify_contracts", nil, "contract.yaml"},
		{"run_flow", map[string]any{"flow": "visit", "params": params.With("password", password)}, "secret"},
		{"run_flow", map[string]any{"flow": "visit", "params": params}, "verified"},
	} {
		result, err := session.CallTool(
			rig.Context(tr.t),
			&mcp.CallToolParams{Name: call.tool, Arguments: call.arguments},
		)
		rig.Check(tr.t, err)
		answer, _ := json.Marshal(result)
		tr.search("the answer to "+call.tool, answer)
		if !strings.Contains(string(answer), call.want) {
			tr.t.Errorf("%s answered %s", call.tool, answer)
		}
	}
	tr.searchFiles() // The store is open, so its write-ahead log is there.
	rig.Check(tr.t, session.Close())
	tr.search("the MCP server's log", []byte(log.String()))
}

// shadow watches a sign-in that carries the password in every part of its request.
func (tr *trail) shadow(db string) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _ = r.Write(w) }))
	defer upstream.Close()
	tr.Write(
		"shadow.yaml",
		"version: 1\nlisten: 127.0.0.1:0\nupstream: "+upstream.URL+"\nroutes:\n  - request: POST /save\n    contract: visit/contract.yaml\n"+
			"    params: {mrn: form.a, reason: form.a, date: form.a, type: form.a, follow_up: form.a, note: form.a, user: form.a}\n",
	)
	proxy := tr.StartCommand(tr.Command("shadow", "--config", "shadow.yaml", "--out", "shadowed", "--db", db))
	address := strings.Fields(tr.AwaitLine(proxy, "Listening at"))[2]
	form := url.Values{"password": {password}}.Encode()
	for _, path := range []string{"/sign-in", "/save"} {
		request, err := http.NewRequestWithContext(
			tr.t.Context(),
			http.MethodPost,
			address+path+"?"+form,
			strings.NewReader(form),
		)
		rig.Check(tr.t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set("Cookie", form)
		request.SetBasicAuth(records.User, records.Password)
		response, err := http.DefaultClient.Do(request)
		rig.Check(tr.t, err)
		response.Body.Close()
	}
	rig.Check(tr.t, proxy.Signal(syscall.SIGINT))
	proxy.ExitCode()
	tr.search("shadow mode's output", []byte(proxy.Output()))
	if !strings.Contains(proxy.Output(), "2 writes") {
		tr.t.Error("shadow mode did not see both writes")
	}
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
	tr.do(
		2,
		[]string{"REPRISE_DB_TOKEN_URL=" + rude.URL, "REPRISE_DB_CLIENT_ID=me", "REPRISE_DB_CLIENT_SECRET=" + password},
		"verify",
		"recheck",
		"--db",
		"fhir+"+rude.URL,
	)

	// An address in the wrong place.
	for _, address := range []string{inFront, inQuery} {
		for _, args := range [][]string{{address}, {"run", address, "--json"}, {"worker", address}, {"run", "b", "--rows", address}, {"run", "b", "--limit", address}, {"run", "b", "--param", address}} {
			tr.do(2, nil, args...)
		}
		tr.do(2, nil, "record", "new", "--window", "W", "--launch", "true "+address)
	}
	for _, address := range []string{"http://me:" + head + "@" + other, rude.URL + "/?user=me&password=" + head} {
		if out := tr.do(
			2,
			nil,
			"record",
			"new",
			"--backend",
			"browser",
			"--url",
			address,
		); !strings.Contains(
			out.Stderr,
			"stored in the bundle",
		) {
			t.Errorf("%s: %s", address, out.Stderr)
		}
	}
}
