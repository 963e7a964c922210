package scale

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/runner/hold"
	"github.com/reprise/reprise/test/rig"
)

// agent is a client of `reprise mcp` in an office.
type agent struct {
	*office
	session *mcp.ClientSession
	// last has the fields of the answers so far.
	last struct {
		State, Outcome, Token, Attempt, Verdict string
		Elements                                []hold.Element
	}
}

type args map[string]any

func (a *agent) connect() {
	var err error
	a.session, err = mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).
		Connect(a.b.Context(), &mcp.CommandTransport{Command: a.Command("mcp")}, nil)
	rig.Check(a.b, err)
}

func (a *agent) call(tool string, arguments args) time.Duration {
	start := time.Now()
	result, err := a.session.CallTool(a.b.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	took := time.Since(start)
	rig.Check(a.b, err)
	if result.IsError {
		a.b.Fatalf("%s: %+v", tool, result.Content[0])
	}
	data, err := json.Marshal(result.StructuredContent)
	rig.Check(a.b, err)
	rig.Check(a.b, json.Unmarshal(data, &a.last))
	return took
}

func (a *agent) want(got, want string) {
	if got != want {
		a.b.Fatalf("got %+v, want %s", a.last, want)
	}
}

// stop has a run held at a change of the application, and reads the stop.
func (a *agent) stop(change string) {
	a.Clinic.Restart("--signed-in", "--change", change)
	a.call("run_flow", args{"flow": "long", "params": a.next(), "teach": true})
	a.want(a.last.State, "held")
	a.call("read_stop", a.held())
}

func (a *agent) held() args { return args{"token": a.last.Token} }

// at names the last button that passes a test.
func (a *agent) at(is func(name string) bool) args {
	for _, e := range slices.Backward(a.last.Elements) {
		if e.Role == "button" && is(e.Name) {
			return args{"token": a.last.Token, "element": e.Number}
		}
	}
	a.b.Fatalf("no such button in %+v", a.last.Elements)
	return nil
}

// write makes a visit with no screen, between verify_begin and verify_check.
func (a *agent) write() (begin, check time.Duration) {
	reason := a.next()["reason"]
	begin = a.call("verify_begin", args{"contract": "own.yaml", "params": args{"reason": reason}})
	a.Clinic.DB.Run(
		a.b,
		`INSERT INTO visit (patient_id, reason, visit_date, kind, follow_up, note, created_by, created_at)
		SELECT patient_id, $1, visit_date, kind, follow_up, note, created_by, created_at FROM visit LIMIT 1`,
		reason,
	)
	check = a.call("verify_check", args{"attempt": a.last.Attempt})
	a.want(a.last.Verdict, "CONFIRMED")
	return begin, check
}

// BenchmarkTools times each MCP tool from the request to its answer. The patient list has a row for each element of the size.
func BenchmarkTools(b *testing.B) {
	agents := both(func(s size) *agent {
		a := &agent{office: newOffice(b, s, "")}
		for i := range s.flows - 1 {
			a.copyLong(fmt.Sprint("flow", i))
		}
		a.Write(
			"own.yaml",
			"version: 1\neffects:\n  - {kind: record_written, table: visit, match: {reason: {param: reason}}}\nframe: {database: {}}\n",
		)
		a.Clinic.Restart("--signed-in", "--patients", fmt.Sprint(s.elements))
		a.Terminal(100, 24, "mcp", "allow", "--for", "1h").Await("[y/N]").Press("y", "Enter").Await("Allowed")
		a.connect()
		b.Cleanup(func() { _ = a.session.Close() })
		return a
	})
	tool := func(name string, arguments func(*agent) args) {
		comparePart(b, name, agents, func(a *agent) time.Duration { return a.call(name, arguments(a)) })
	}
	none := func(*agent) args { return args{} }
	comparePart(
		b,
		"connect",
		agents,
		func(a *agent) time.Duration { rig.Check(b, a.session.Close()); return timed(a.connect) },
	)
	tool("list_flows", none)
	tool("verify_contracts", none)
	tool("run_status", func(a *agent) args { return args{"run": a.oldest} })
	tool("repair_status", func(a *agent) args { return args{"proposal": a.fix} })
	comparePart(b, "run_flow", agents, func(a *agent) time.Duration {
		defer func() { a.want(a.last.Outcome, "verified") }()
		return a.call("run_flow", args{"flow": "visit", "params": a.next()})
	})
	comparePart(b, "verify_begin", agents, func(a *agent) time.Duration { begin, _ := a.write(); return begin })
	comparePart(b, "verify_check", agents, func(a *agent) time.Duration { _, check := a.write(); return check })
	tool("verify_recheck", func(a *agent) args { return args{"attempt": "copy0"} })

	later := func(name string) bool { return name == "Later" }
	for _, a := range agents {
		a.stop("notice-at-start")
	}
	tool("read_stop", (*agent).held)
	tool("screenshot", (*agent).held)
	tool("element_identity", func(a *agent) args { a.call("read_stop", a.held()); return a.at(later) })
	afresh := func(name, change string, arguments func(*agent) args) {
		comparePart(b, name, agents, func(a *agent) time.Duration {
			if a.last.State == "held" {
				a.call("release_hold", a.held())
			}
			a.stop(change)
			return a.call(name, arguments(a))
		})
	}
	afresh("release_hold", "notice-at-start", (*agent).held)
	afresh("teach_click", "notice-at-start", func(a *agent) args { return a.at(later) })
	afresh("teach_target", "relabel-button", func(a *agent) args {
		return a.at(func(name string) bool { return name == "Add visit" })
	})
}
