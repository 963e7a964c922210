package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

// verifyTools check the writes that an agent makes itself.
type verifyTools struct {
	life     context.Context
	dir      string
	ledger   ledger.Ledger
	verifier *verifier.Verifier

	mu   sync.Mutex
	open map[string]*openAttempt
}

func newVerifyTools(life context.Context, options Options) *verifyTools {
	return &verifyTools{
		life:     life,
		dir:      options.Dir,
		ledger:   options.Store,
		verifier: verifier.New(options.Database, options.Store),
		open:     map[string]*openAttempt{},
	}
}

func (t *verifyTools) offer(server *mcp.Server) {
	offer(server, t.contracts, reading("verify_contracts",
		"Lists the kinds of write that can be checked, each with its parameters and what it checks."))
	offer(server, t.begin, acting("verify_begin",
		"Call this just before you make a write yourself. Write only if the answer's proceed is true, write "+
			"once, and then call verify_check."))
	offer(server, t.check, acting("verify_check",
		"Checks the database after your write, also if it seemed to fail. CONFIRMED means that it is there "+
			"exactly once and nothing else changed. After REFUTED or UNCERTAIN do not write again, unless "+
			"safe_to_retry is true. A provisional verdict is final only after verify_recheck."))
	offer(server, t.recheck, acting("verify_recheck",
		"Performs the rechecks that are due, which can refute a provisional confirmation, and says where an "+
			"attempt stands now."))
}

func (t *verifyTools) contractNames() []string {
	loose, _ := fs.Glob(os.DirFS(t.dir), "*.yaml")
	bundled, _ := fs.Glob(os.DirFS(t.dir), "*/*.yaml")
	return slices.DeleteFunc(append(loose, bundled...), func(name string) bool {
		return path.Base(name) == bundles.FlowFile
	})
}

type contractSummary struct {
	Contract string   `json:"contract"`
	Params   []string `json:"params"`
	contract.Description
}

type contractList struct {
	Contracts []contractSummary `json:"contracts"`
	// Unusable names the other YAML files. `reprise verify run` says what is wrong with each.
	Unusable []string `json:"unusable,omitempty"`
}

func (t *verifyTools) contracts(context.Context, struct{}) (contractList, error) {
	list := contractList{Contracts: []contractSummary{}}
	for _, name := range t.contractNames() {
		c, err := contract.Load(filepath.Join(t.dir, name))
		if err != nil || c.Placeholder() {
			list.Unusable = append(list.Unusable, name)
		} else {
			list.Contracts = append(list.Contracts, contractSummary{name, c.Params(), c.Describe()})
		}
	}
	return list, nil
}

const (
	// maxOpen and openFor bound the baselines that an agent can keep open, each of which holds a connection.
	maxOpen = 8
	openFor = 10 * time.Minute
)

// openAttempt is an attempt between verify_begin and verify_check.
type openAttempt struct {
	*verifier.Attempt
	expiry *time.Timer
}

type values map[string]*string

func (v values) row() source.Row {
	row := source.Row{}
	for name, text := range v {
		row[name] = source.Value{}
		if text != nil {
			row[name] = source.Value{Kind: source.Text, Text: *text}
		}
	}
	return row
}

type beginRequest struct {
	Contract string              `json:"contract" jsonschema:"a name from verify_contracts"`
	Params   values              `json:"params,omitempty" jsonschema:"the values that you will write, as text or null"`
	Lists    map[string][]values `json:"lists,omitempty" jsonschema:"the items of each list parameter"`
	Key      string              `json:"key,omitempty" jsonschema:"your own name for this write; once done under it, it is never repeated"`
}

func (in beginRequest) params() contract.Params {
	params := contract.Params{Values: in.Params.row()}
	if len(in.Lists) > 0 {
		params.Lists = map[string][]source.Row{}
	}
	for name, items := range in.Lists {
		rows := make([]source.Row, len(items))
		for i, item := range items {
			rows[i] = item.row()
		}
		params.Lists[name] = rows
	}
	return params
}

// forbidsWrite reports whether an error from Begin is the verifier's answer that the write must not be made.
func forbidsWrite(err error) bool {
	return errors.As(err, new(*verifier.DoneError)) ||
		errors.As(err, new(*verifier.HeldError)) ||
		errors.As(err, new(*verifier.GoneError)) ||
		errors.As(err, new(*verifier.KeyError)) ||
		errors.As(err, new(*verifier.ExistsError)) ||
		errors.As(err, new(*verifier.PendingError))
}

type begun struct {
	Proceed bool   `json:"proceed"`
	Attempt string `json:"attempt,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

func (t *verifyTools) begin(ctx context.Context, in beginRequest) (begun, error) {
	if !slices.Contains(t.contractNames(), in.Contract) {
		return begun{}, fmt.Errorf("there is no contract %q; verify_contracts names them", in.Contract)
	}
	c, err := contract.Load(filepath.Join(t.dir, in.Contract))
	if err != nil {
		return begun{}, err
	}
	write := verifier.Write{Contract: c, Label: in.Contract, Key: in.Key, Params: in.params()}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.open) >= maxOpen {
		return begun{}, fmt.Errorf("%d attempts are open; check them first", maxOpen)
	}
	attempt, err := t.verifier.Begin(ctx, write)
	if forbidsWrite(err) {
		return begun{Reason: wording.Error(err)}, nil
	}
	if err != nil {
		return begun{}, err
	}
	if err := attempt.Sending(ctx); err != nil {
		return begun{}, errors.Join(err, attempt.Close())
	}
	id := attempt.ID()
	t.open[id] = &openAttempt{Attempt: attempt, expiry: time.AfterFunc(openFor, func() { t.expire(id) })}
	return begun{Proceed: true, Attempt: id}, nil
}

func (t *verifyTools) expire(id string) {
	if attempt := t.take(id); attempt != nil {
		_ = attempt.Close() // The write is then held, and if even that fails it is once this process ends.
	}
}

// take removes an attempt from the open ones. It is nil if there is none.
func (t *verifyTools) take(id string) *openAttempt {
	t.mu.Lock()
	defer t.mu.Unlock()
	attempt := t.open[id]
	delete(t.open, id)
	if attempt != nil {
		attempt.expiry.Stop()
	}
	return attempt
}

// close holds each write that was begun and never checked.
func (t *verifyTools) close() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, attempt := range t.open {
		attempt.expiry.Stop()
		err = errors.Join(err, attempt.Close())
		delete(t.open, id)
	}
	return errors.Join(err, t.verifier.Close())
}

type attemptRequest struct {
	Attempt string `json:"attempt" jsonschema:"from verify_begin"`
}

func (t *verifyTools) check(_ context.Context, in attemptRequest) (*verifier.Result, error) {
	attempt := t.take(in.Attempt)
	if attempt == nil {
		return nil, fmt.Errorf("no attempt %q is open; verify_recheck says where an earlier one stands", in.Attempt)
	}
	defer attempt.Close()
	result, err := attempt.Check(t.life)
	if err != nil {
		return nil, err
	}
	return result.WithoutValues(), nil // Otherwise an agent could read any record by checking it.
}

func (t *verifyTools) recheck(ctx context.Context, in attemptRequest) (*verifier.Result, error) {
	if _, err := t.verifier.RecheckDue(ctx); err != nil {
		return nil, err
	}
	if _, err := t.verifier.LookAgain(ctx, time.Time{}); err != nil {
		return nil, err
	}
	entries, err := t.ledger.Entries(ctx, ledger.Filter{ID: in.Attempt})
	if err != nil {
		return nil, err
	}
	if in.Attempt == "" || len(entries) == 0 {
		return nil, fmt.Errorf("there is no attempt %q", in.Attempt)
	}
	return entries[0].CurrentResult(), nil
}
