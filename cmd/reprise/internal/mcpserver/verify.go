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
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/verifier"
)

func (s *server) offerVerifier(protocol *mcp.Server) {
	offer(
		protocol,
		"verify_contracts",
		"Lists the kinds of write that can be checked, each with its parameters and what it checks.",
		true,
		s.contracts,
	)
	offer(
		protocol,
		"verify_begin",
		"Call this just before you make a write yourself. Write only if the answer's proceed is true, write once, and then call verify_check.",
		false,
		s.begin,
	)
	offer(
		protocol,
		"verify_check",
		"Checks the database after your write, also if it seemed to fail. CONFIRMED means that it is there exactly once and nothing else changed. "+
			"After REFUTED or UNCERTAIN do not write again, unless safe_to_retry is true. A provisional verdict is final only after verify_recheck.",
		false,
		s.check,
	)
	offer(
		protocol,
		"verify_recheck",
		"Performs the rechecks that are due, which can refute a provisional confirmation, and says where an attempt stands now.",
		false,
		s.recheck,
	)
}

func (s *server) contractNames() []string {
	loose, _ := fs.Glob(os.DirFS(s.Dir), "*.yaml")
	bundled, _ := fs.Glob(os.DirFS(s.Dir), "*/*.yaml")
	return slices.DeleteFunc(
		append(loose, bundled...),
		func(name string) bool { return path.Base(name) == bundles.FlowFile },
	)
}

type contractSummary struct {
	Contract string   `json:"contract"`
	Params   []string `json:"params"`
	verifier.Description
}

type contractList struct {
	Contracts []contractSummary `json:"contracts"`
	// Unusable names the other YAML files. `reprise verify run` says what is wrong with each.
	Unusable []string `json:"unusable,omitempty"`
}

func (s *server) contracts(context.Context, struct{}) (contractList, error) {
	list := contractList{Contracts: []contractSummary{}}
	for _, name := range s.contractNames() {
		if c, err := verifier.Load(filepath.Join(s.Dir, name)); err != nil || c.Placeholder() {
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

// bracket is an attempt between verify_begin and verify_check.
type bracket struct {
	*verifier.Attempt
	expiry *time.Timer
}

type values map[string]*string

func (v values) row() verifier.Row {
	row := verifier.Row{}
	for name, text := range v {
		row[name] = (verifier.Value{})
		if text != nil {
			row[name] = verifier.Value{Kind: verifier.Text, Text: *text}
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

type begun struct {
	Proceed bool   `json:"proceed"`
	Attempt string `json:"attempt,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

func (s *server) begin(ctx context.Context, in beginRequest) (begun, error) {
	if !slices.Contains(s.contractNames(), in.Contract) {
		return begun{}, fmt.Errorf("there is no contract %q; verify_contracts names them", in.Contract)
	}
	contract, err := verifier.Load(filepath.Join(s.Dir, in.Contract))
	if err != nil {
		return begun{}, err
	}
	write := verifier.Write{
		Contract: contract,
		Label:    in.Contract,
		Key:      in.Key,
		Params:   verifier.Params{Values: in.Params.row()},
	}
	for name, items := range in.Lists {
		if write.Params.Lists == nil {
			write.Params.Lists = map[string][]verifier.Row{}
		}
		write.Params.Lists[name] = []verifier.Row{}
		for _, item := range items {
			write.Params.Lists[name] = append(write.Params.Lists[name], item.row())
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.attempts) >= maxOpen {
		return begun{}, fmt.Errorf("%d attempts are open; check them first", maxOpen)
	}
	attempt, err := s.verifier.Begin(ctx, write)
	if errors.As(err, new(*verifier.DoneError)) || errors.As(err, new(*verifier.HeldError)) ||
		errors.As(err, new(*verifier.ExistsError)) ||
		errors.As(err, new(*verifier.PendingError)) {
		return begun{Reason: err.Error()}, nil
	}
	if err != nil {
		return begun{}, err
	}
	if err := attempt.Sending(ctx); err != nil {
		return begun{}, errors.Join(err, attempt.Close())
	}
	s.attempts[attempt.ID()] = &bracket{attempt, time.AfterFunc(openFor, func() {
		if b := s.take(attempt.ID()); b != nil {
			_ = b.Close() // The write is then held, and if even that fails it is once this process ends.
		}
	})}
	return begun{Proceed: true, Attempt: attempt.ID()}, nil
}

func (s *server) take(id string) *bracket {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.attempts[id]
	delete(s.attempts, id)
	if b != nil {
		b.expiry.Stop()
	}
	return b
}

// abandon holds each write that was begun and never checked.
func (s *server) abandon() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, b := range s.attempts {
		b.expiry.Stop()
		err = errors.Join(err, b.Close())
		delete(s.attempts, id)
	}
	return err
}

type attemptRequest struct {
	Attempt string `json:"attempt" jsonschema:"from verify_begin"`
}

func (s *server) check(_ context.Context, in attemptRequest) (*verifier.Result, error) {
	b := s.take(in.Attempt)
	if b == nil {
		return nil, fmt.Errorf("no attempt %q is open; verify_recheck says where an earlier one stands", in.Attempt)
	}
	defer b.Close()
	return b.Check(s.life)
}

func (s *server) recheck(ctx context.Context, in attemptRequest) (*verifier.Result, error) {
	if _, err := s.verifier.RecheckDue(ctx); err != nil {
		return nil, err
	}
	entries, err := s.Store.Entries(ctx, verifier.Filter{ID: in.Attempt})
	if err != nil {
		return nil, err
	}
	if in.Attempt == "" || len(entries) == 0 {
		return nil, fmt.Errorf("there is no attempt %q", in.Attempt)
	}
	return entries[0].Standing(), nil
}
