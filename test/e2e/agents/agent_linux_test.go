package agents

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/runner/hold"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/npm"
	"github.com/reprise/reprise/test/rig/user"
)

// agent is an MCP client that we did not write.
type agent struct {
	t    *testing.T
	node *exec.Cmd
	in   io.WriteCloser
	out  *json.Decoder
}

func connect(t *testing.T, u *user.User, args ...string) *agent {
	script, err := npm.Install(os.DirFS("."), "testdata", "client.js")
	rig.Check(t, err)
	server := u.Command(args...)
	a := &agent{t: t, node: exec.Command("node", append([]string{script}, server.Args...)...)}
	a.node.Env = server.Env
	a.node.Dir = server.Dir
	a.node.Stderr = os.Stderr
	a.in, err = a.node.StdinPipe()
	rig.Check(t, err)
	out, err := a.node.StdoutPipe()
	rig.Check(t, err)
	rig.Check(t, a.node.Start())
	a.out = json.NewDecoder(out)
	t.Cleanup(a.leave)
	return a
}

func (a *agent) leave() {
	_ = a.in.Close()
	_ = a.node.Wait() // It has left either way.
}

type args map[string]any

type response struct {
	IsError           bool
	Content           []struct{ Type, Text, Data string }
	StructuredContent json.RawMessage
	Tools             []struct{ Name string }
}

func (a *agent) send(tool string, arguments args) (r response) {
	a.t.Helper()
	rig.Check(a.t, json.NewEncoder(a.in).Encode(args{"name": tool, "arguments": arguments}))
	rig.Check(a.t, a.out.Decode(&r))
	return r
}

// answer holds the fields of every tool's answer.
type answer struct {
	Run, State, Outcome, Reason, Token, Repair, Proposal, Basis, Attempt, Verdict string
	Approved, Proceed, Provisional                                                bool
	Elements                                                                      []hold.Element
	Raw                                                                           string `json:"-"`
}

func (a *agent) call(tool string, arguments args) (got answer) {
	a.t.Helper()
	r := a.send(tool, arguments)
	if r.IsError {
		a.t.Fatalf("%s: %s", tool, r.Content[0].Text)
	}
	rig.Check(a.t, json.Unmarshal(r.StructuredContent, &got))
	got.Raw = string(r.StructuredContent)
	return got
}

func (a *agent) refused(tool string, arguments args, why string) {
	a.t.Helper()
	if r := a.send(tool, arguments); !r.IsError || !strings.Contains(r.Content[0].Text, why) {
		a.t.Fatalf("%s %v: want a refusal with %q, got %+v %s", tool, arguments, why, r.Content, r.StructuredContent)
	}
}

func (a *agent) tools() (names []string) {
	for _, tool := range a.send("", nil).Tools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}

// element reads the stop and finds a button in it.
func (a *agent) button(token, name string) hold.Element {
	a.t.Helper()
	stop := a.call("read_stop", args{"token": token})
	i := slices.IndexFunc(stop.Elements, func(e hold.Element) bool { return e.Role == "button" && e.Name == name })
	if i < 0 {
		a.t.Fatalf("no button %q in %s", name, stop.Raw)
	}
	return stop.Elements[i]
}

func allowScreens(u *user.User) {
	u.Terminal(100, 24, "mcp", "allow").Await("[y/N]").Press("y", "Enter").Await("Allowed")
}
