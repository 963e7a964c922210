package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
)

// flowTools list and run flows, one run at a time.
type flowTools struct {
	life    context.Context
	options Options
	privacy privacy
	running sync.WaitGroup

	mu     sync.Mutex
	latest *run
}

func newFlowTools(life context.Context, options Options) *flowTools {
	return &flowTools{
		life:    life,
		options: options,
		privacy: privacy{consent: Consent{Home: options.Store.Home()}, profile: options.Profile},
	}
}

func (t *flowTools) offer(server *mcp.Server) {
	offer(server, t.listFlows, reading("list_flows",
		"Lists the recorded tasks that can be run, each with its parameters and steps."))
	offer(server, t.runFlow, acting("run_flow",
		"Runs a task on the desktop and proves its save in the database. Only the outcome verified means that"+
			" it is proved. After halted nothing was written. After reconcile, do not try again: a person must "+
			"look. When the application has changed, the run is held at its stop, and the answer has a token for "+
			"the teaching tools."))
	offer(server, t.runStatus, reading("run_status",
		"Says what has become of a run. A held run goes on by itself once a person approves its fix."))
}

func (t *flowTools) flowNames() []string {
	files, _ := fs.Glob(os.DirFS(t.options.Dir), "*/"+bundles.FlowFile)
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

func (t *flowTools) listFlows(context.Context, struct{}) (flowList, error) {
	list := flowList{Flows: []bundles.Summary{}}
	for _, name := range t.flowNames() {
		b, err := bundles.Load(filepath.Join(t.options.Dir, name))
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

type runRequest struct {
	Flow   string            `json:"flow" jsonschema:"a name from list_flows"`
	Params map[string]string `json:"params,omitempty" jsonschema:"a value for every parameter that is not a secret"`
	Key    string            `json:"key,omitempty" jsonschema:"your own name for this write; once done under it, it is never repeated"`

	Teach bool `json:"teach,omitempty" jsonschema:"at a stop, leave the screen as it is for you to teach the fix, and do not try the built-in proposer"`
}

// placeFiles takes each file among some values as one in the offered folder, so that an agent can upload no other.
func (t *flowTools) placeFiles(flow *bundles.Flow, params map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(flow.Params)) {
		p := flow.Params[name]
		if p.Type != bundles.File || params[cmp.Or(p.List, name)] == "" {
			continue
		}
		if p.List != "" {
			return fmt.Errorf("the items of %s hold files, which only the command line can give", p.List)
		}
		file, err := os.OpenInRoot(t.options.Dir, params[name])
		if err != nil {
			return fmt.Errorf("parameter %s names no file inside the folder of the flows", name)
		}
		_ = file.Close() // It was only opened.
		params[name] = filepath.Join(t.options.Dir, params[name])
	}
	return nil
}

func (t *flowTools) runFlow(ctx context.Context, in runRequest) (status, error) {
	if !slices.Contains(t.flowNames(), in.Flow) {
		return status{}, fmt.Errorf("there is no flow %q; list_flows names them", in.Flow)
	}
	bundle, err := bundles.Load(filepath.Join(t.options.Dir, in.Flow))
	if err != nil {
		return status{}, err
	}
	if err := t.placeFiles(&bundle.Flow, in.Params); err != nil {
		return status{}, err
	}
	// This refusal quotes no screen, so it is never withheld.
	if _, err := runner.Bind(&bundle.Flow, in.Params); err != nil {
		return status{}, err
	}
	r, err := t.begin()
	if err != nil {
		return status{}, err
	}
	item := runner.Item{
		Bundle:  bundle,
		Params:  in.Params,
		Write:   replay.WriteOptions{Key: in.Key},
		Profile: t.options.Profile,
		Hold:    t.options.Hold,
		Unaided: in.Teach,
	}
	t.running.Go(func() { r.do(t.life, t.options, item) })
	r.wait(ctx, nil)
	return r.status(t.privacy), nil
}

// begin makes a new run the latest, unless one is under way.
func (t *flowTools) begin() (*run, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest != nil && !t.latest.ended() {
		return nil, errors.New("a run is under way or held; wait for it with run_status, or end it with release_hold")
	}
	t.latest = newRun()
	return t.latest, nil
}

// latestRun is nil before the first.
func (t *flowTools) latestRun() *run {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest
}

type statusRequest struct {
	Run   string `json:"run,omitempty" jsonschema:"the default is the latest that this server started"`
	WaitS int    `json:"wait_s,omitempty" jsonschema:"wait up to so many seconds, at most 50, for the run to end or to stop again"`
}

func (t *flowTools) runStatus(ctx context.Context, in statusRequest) (status, error) {
	const longestWait = 50 // Clients commonly give up on a call after a minute.
	if r := t.latestRun(); r != nil && (in.Run == "" || in.Run == r.id()) {
		r.wait(ctx, time.After(time.Duration(min(in.WaitS, longestWait))*time.Second))
		return r.status(t.privacy), nil
	}
	record, err := t.options.Store.Run(ctx, in.Run)
	if err != nil || record.ID != in.Run {
		return status{}, fmt.Errorf("there is no run %q", in.Run)
	}
	return t.privacy.status(record, ended), nil
}
