package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

const (
	memberForm = `<h1>New member</h1>%s<form method=post action=/new
		onsubmit="onbeforeunload = null; if (who.value == 'Alerted') { alert('That name is reserved'); return false }">
		<label>Name <input id=who name=who minlength=2 value=%q oninput="onbeforeunload = () => true"></label>
		<button>%s</button></form>`
	memberFlow = `version: 1
backend: browser
url: %s
window: Club
params: {name: {type: text}}
steps:
  - click: {role: link, name: Add}
  - {type: {param: name}, into: {role: textbox, label: Name}}
  - click: {role: button, name: Save}
    identity: {role: heading, name: New member}
    saves: contract.yaml
    expect: {role: heading, name: Welcome}
`
	memberContract = `version: 1
effects: [{kind: record_written, table: member, match: {name: {param: name}}}]
frame: {database: {}}
timeout_s: 2
`
)

// club serves a form whose answer depends on the name in it, and gives a user who has a bundle for it.
func club(t *testing.T, button string) (*user.User, *dbrig.DB) {
	db := dbrig.SQLite(t)
	db.Run(t, "CREATE TABLE member (id INTEGER PRIMARY KEY, name TEXT)")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := func(status int, page string) {
			w.WriteHeader(status)
			fmt.Fprint(w, "<!doctype html><html lang=en><title>Club</title>", page)
		}
		switch name := r.FormValue("who"); {
		case r.URL.Path != "/new":
			answer(http.StatusOK, "<a href=/new>Add</a>")
		case r.Method == http.MethodGet:
			answer(http.StatusOK, fmt.Sprintf(memberForm, "", "", button))
		case name == "Taken":
			answer(http.StatusOK, fmt.Sprintf(memberForm, "<p class=errors>Nimi on varattu", name, button))
		case name == "Barred":
			answer(http.StatusUnprocessableEntity, "<h1>That person cannot join</h1>")
		case name == "Stuck":
			answer(http.StatusGatewayTimeout, fmt.Sprintf(memberForm, "<p class=errors>No luck", name, button))
		default:
			db.Run(t, "INSERT INTO member (name) VALUES (?)", name)
			answer(http.StatusOK, "<h1>Welcome</h1>")
		}
	}))
	t.Cleanup(server.Close)
	u := user.New(t, rig.NewDesktop(t))
	u.Env = append(u.Env, "REPRISE_DB="+db.URL, "REPRISE_BROWSER="+chromium.Program(t), "REPRISE_HEADLESS=1")
	u.Write("member/flow.yaml", fmt.Sprintf(memberFlow, server.URL))
	u.Write("member/contract.yaml", memberContract)
	return u, db
}

func TestRowsThatAPageRefusesLoseNoOther(t *testing.T) {
	t.Parallel()
	u, db := club(t, "Save")
	rows := []struct {
		name    string
		outcome replay.Outcome
		quoted  string
	}{
		{"Ada", replay.Verified, ""},
		{"Taken", replay.Halted, "Nimi on varattu"},
		{"X", replay.Halted, "Name: Please lengthen"},
		{"Alerted", replay.Halted, "That name is reserved"},
		{"Barred", replay.Halted, "cannot join"},
		{"Ben", replay.Verified, ""},
		{"Stuck", replay.Reconcile, "No luck"},
		{"Cy", replay.Verified, ""},
	}
	list := "name\n"
	for _, row := range rows {
		list += row.name + "\n"
	}
	u.Write("members.csv", list)
	out := u.Reprise("run", "member", "--rows", "members.csv", "--json")
	results := json.NewDecoder(strings.NewReader(out.Stdout))
	for _, row := range rows {
		var got struct {
			Outcome replay.Outcome
			Reason  string
		}
		if err := results.Decode(&got); err != nil {
			t.Fatalf("no result for %s: %v\n%s", row.name, err, out.Stderr)
		}
		if got.Outcome != row.outcome || !strings.Contains(got.Reason, row.quoted) {
			t.Errorf("%s is %s: %s", row.name, got.Outcome, got.Reason)
		}
	}
	if names := db.Text(t, "SELECT group_concat(name) FROM member"); names != "Ada,Ben,Cy" {
		t.Errorf("the members are %s", names)
	}
}

func TestAFixIsTaughtOnTheHeldPage(t *testing.T) {
	t.Parallel()
	u, _ := club(t, "Enrol")
	run, result := u.Begin("member", user.Params{"name": "Ada"}, "--hold")
	u.AwaitLine(run, "Holding")
	teach := u.Command("teach", "--pick")
	teach.Stdin = strings.NewReader("1\n")
	said, err := teach.CombinedOutput()
	if err != nil || !strings.Contains(string(said), `1. button "Enrol"`) {
		t.Errorf("teach gives %v:\n%s", err, said)
	}
	result().Want(replay.Halted)
}
