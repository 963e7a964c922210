package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/hold"
)

func (s *server) offerFlows(protocol *mcp.Server) {
	offer(
		protocol,
		"list_flows",
		"Lists the recorded tasks that can be run, each with its parameters and steps.",
		true,
		s.listFlows,
	)
	offer(
		protocol,
		"run_flow",
		"Runs a task on the desktop and proves its save in the database. Only the outcome verified means that it is proved. "+
			"After halted nothing was written. After reconcile, do not try again: a person must look. "+
			"When the application has changed, the run is held at its stop, and the answer has a token for the teaching tools.",
		false,
		s.runFlow,
	)
	offer(
		protocol,
		"run_status",
		"Says what has become of a run. A held run goes on by itself once a person approves its fix.",
		true,
		s.runStatus,
	)
}

func (s *server) flowNames() []string {
	files, _ := fs.Glob(os.DirFS(s.Dir), "*/"+bundles.FlowFile)
	for i, file := range files {
		files[i] = path.Dir(file)
	}
	return files
}

type flowList struct {
	Flows []bundles.Summary `json:"flows"`
	// Damaged says why each other folder cannot be run.
	Damaged []string `json:"damaged,omitempty"`
}

func (s *server) listFlows(context.Context, struct{}) (flowList, error) {
	list := flowList{Flows: []bundles.Summary{}}
	for _, name := range s.flowNames() {
		b, err := bundles.Load(filepath.Join(s.Dir, name))
		if err != nil {
			list.Damaged = append(list.Damaged, err.Error())
			continue
		}
		summary := b.Summary()
		summary.Bundle = name
		list.Flows = append(list.Flows, summary)
	}
	return list, nil
}

// session is the run under way. The server's lock guards its fields.
type session struct {
	// changed gets a value when the run begins to be held, and done is closed when it ends.
	changed, done chan struct{}
	record        runner.Record
	// token and client are set while it is held.
	token  string
	client *hold.Client
}

type runRequest struct {
	Flow   string            `json:"flow" jsonschema:"a name from list_flows"`
	Params map[string]string `json:"params,omitempty" jsonschema:"a value for every parameter that is not a secret"`
	Key    string            `json:"key,omitempty" jsonschema:"your own name for this write; once done under it, it is never repeated"`
	Teach  bool              `json:"teach,omitempty" jsonschema:"at a stop, leave the screen as it is for you to teach the fix, and do not try the built-in proposer"`
}

func (s *server) runFlow(ctx context.Context, in runRequest) (status, error) {
	if !slices.Contains(s.flowNames(), in.Flow) {
		return status{}, fmt.Errorf("there is no flow %q; list_flows names them", in.Flow)
	}
	bundle, err := bundles.Load(filepath.Join(s.Dir, in.Flow))
	if err != nil {
		return status{}, err
	}
	if _, err := bundle.Flow.Bind(
		in.Params,
		os.Getenv,
	); err != nil { // This refusal quotes no screen, so it is never withheld.
		return status{}, err
	}
	run := &session{changed: make(chan struct{}, 1), done: make(chan struct{})}
	s.mu.Lock()
	busy := s.current != nil && !s.current.ended()
	if !busy {
		s.current = run
	}
	s.mu.Unlock()
	if busy {
		return status{}, errors.New(
			"a run is under way or held; wait for it with run_status, or end it with release_hold",
		)
	}
	item := runner.Item{
		Bundle:  bundle,
		Params:  in.Params,
		Key:     in.Key,
		Profile: s.Profile,
		Hold:    s.Hold,
		Unaided: in.Teach,
	}
	s.running.Go(func() { s.run(run, item) })
	select {
	case <-run.changed:
	case <-run.done:
	case <-ctx.Done():
	}
	return s.statusOf(run), nil
}

func (r *session) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (s *server) run(run *session, item runner.Item) {
	defer close(run.done)
	r := &runner.Runner{Store: s.Store, Home: s.Store.Home(), Database: s.Database}
	r.Progress = func(replay.StepResult) { s.note(run, nil, nil) }
	r.Holding = func(record *runner.Record) {
		client, _ := hold.Dial(s.life, r.Home, record.ID) // Without it the run is held all the same, for a person.
		s.note(run, record, client)
		select {
		case run.changed <- struct{}{}:
		default:
		}
	}
	record, _ := r.Run(s.life, item) // A fault in keeping the evidence leaves the outcome true.
	_ = r.Close()
	s.note(run, record, nil)
}

// note keeps a run's latest state. Each hold gets a new token, and the one before is void.
func (s *server) note(run *session, record *runner.Record, client *hold.Client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if run.client != nil {
		_ = run.client.Close()
	}
	run.client = client
	run.token = ""
	if client != nil {
		run.token = rand.Text()
	}
	if record != nil {
		run.record = *record
	}
}
