package secrets

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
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

// password needs escaping in a URL, in JSON and in HTML. Its two ends do not, so they are what is searched for.
const (
	head, tail = "Kq7vT2xw", "Zr9mB4nd"
	password   = head + `/@:#?&"< é` + tail
)

var words = []string{head, tail, dbrig.Password, records.Password, "Lantern"}

// A trail is a user all of whose output and files are searched when the test ends.
type trail struct {
	*user.Nurse
	t *testing.T
}

func follow(t *testing.T, n *user.Nurse) *trail {
	tr := &trail{n, t}
	t.Cleanup(tr.searchFiles)
	return tr
}

// account adds one with the password to a server, and gives a database's address for it, spelt in two ways.
func account(t *testing.T, db *dbrig.DB) (inFront, inQuery string) {
	db.Run(t, fmt.Sprintf("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'", db.Name, password))
	u := url.URL{
		Scheme: "postgres",
		User:   url.UserPassword(db.Name, password),
		Host:   fmt.Sprint("127.0.0.1:", db.Server.Port),
		Path:   db.Name,
	}
	inFront = u.String()
	u.User = url.User(db.Name)
	u.RawQuery = "password=" + url.PathEscape(password)
	u.RawQuery = strings.ReplaceAll(strings.ReplaceAll(u.RawQuery, "&", "%26"), "@", "%40")
	return inFront, u.String()
}

func (tr *trail) search(where string, data []byte) {
	tr.t.Helper()
	if word := holds(data, words, layers); word != "" {
		tr.t.Errorf("%q is in %s: %.400q", word, where, data)
	}
}

// searchFiles covers the working folder, the state folder, and the home folder, which is also that for temporary files.
func (tr *trail) searchFiles() {
	for _, dir := range []string{tr.Dir, tr.State, tr.Home} {
		eachFile(tr.t, dir, func(path string, data []byte) { tr.search(path, append([]byte(path+"\n"), data...)) })
	}
}

func eachFile(t *testing.T, dir string, visit func(path string, data []byte)) {
	rig.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(path, "/.cache/") {
			data, _ := os.ReadFile(path) // A journal can go meanwhile.
			visit(path, data)
		}
		return nil
	}))
}

func (tr *trail) searchDump(db *dbrig.DB, holding string) {
	dump := rig.Output(tr.t, exec.Command("pg_dump", db.URL))
	tr.search("the shared store", []byte(dump))
	if !strings.Contains(dump, holding) {
		tr.t.Errorf("the shared store lacks %q", holding)
	}
}

// do runs a command with more variables. It must exit with a code, so that it is known to have got that far.
func (tr *trail) do(code int, env []string, args ...string) user.Output {
	tr.t.Helper()
	defer func(usual []string) { tr.Env = usual }(tr.Env)
	tr.Env = slices.Concat(tr.Env, env)
	cmd := tr.Command(args...)
	var stdout strings.Builder
	cmd.Stdout = &stdout
	p, err := tr.Launch(cmd)
	rig.Check(tr.t, err)
	defer time.AfterFunc(rig.Patience, p.Stop).Stop()
	out := user.Output{Code: p.ExitCode()}
	out.Stdout = stdout.String()
	out.Stderr = p.Output()
	tr.search(fmt.Sprint("the output of ", env, args), []byte(out.Stdout+out.Stderr))
	if out.Code != code {
		tr.t.Errorf("%v %v: want exit %d, got %+v", env, args, code, out)
	}
	return out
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
		result, err := session.CallTool(rig.Context(tr.t), &mcp.CallToolParams{
			Name: call.tool, Arguments: call.arguments,
		})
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
		request, err := http.NewRequestWithContext(tr.t.Context(), http.MethodPost, address+path+"?"+form,
			strings.NewReader(form))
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
