package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

const paramPrefix = "REPRISE_PARAM_"

// Command is a program that makes one write.
//
// It gets each value that is not null as $REPRISE_PARAM_NAME, and this process's environment less Reprise's own
// secrets and the addresses that hold a password. A variable that Args name is passed all the same.
type Command struct {
	// Args are the program and its arguments.
	Args   []string
	Values source.Row
	Stdin  io.Reader
	// Output gets both its standard output and its standard error.
	Output io.Writer
	// Failed, if set, is told when Verify cannot start the program or it ends badly. The check follows all the same.
	Failed func(error)
}

// Skip is why the ledger kept a command from running.
type Skip string

// The reasons to skip.
const (
	AlreadyDone Skip = "already_done"
	Held        Skip = "held"
)

// Outcome is the verdict on a command's write, or on the earlier attempt that kept it from running.
type Outcome struct {
	*verifier.Result
	Skipped Skip `json:"skipped,omitempty"`
	// Refusal is the ledger's answer, when the command was skipped.
	Refusal error `json:"-"`
}

// MaybeWrittenError is a failure that came after the program may have written.
type MaybeWrittenError struct{ Err error }

func (e *MaybeWrittenError) Error() string { return e.Err.Error() }
func (e *MaybeWrittenError) Unwrap() error { return e.Err }

// Suits refuses a value that a contract has no parameter for, which is most likely misspelt.
func (c Command) Suits(with *contract.Contract) error {
	const unknown = "the contract has no parameter %q, so it would go unchecked; the nearest is %q"
	known := slices.Concat(with.Params(), with.Waived, with.Unmapped)
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf(unknown, name, words.Nearest(name, known))
		}
	}
	return nil
}

// Verify runs the command as a write, whose values are the command's, and checks it. After any error but a
// *MaybeWrittenError, the program was not run. When the context ends, the program is killed.
func (c Command) Verify(ctx context.Context, v *verifier.Verifier, write verifier.Write) (*Outcome, error) {
	if write.Contract != nil {
		if err := c.Suits(write.Contract); err != nil {
			return nil, err
		}
	}
	write.Params = contract.Params{Values: c.Values}
	attempt, err := v.Begin(ctx, write)
	if done, ok := errors.AsType[*verifier.DoneError](err); ok {
		return &Outcome{Result: done.Entry.CurrentResult(), Skipped: AlreadyDone, Refusal: err}, nil
	}
	if held, ok := errors.AsType[*verifier.HeldError](err); ok {
		return &Outcome{Result: held.Entry.CurrentResult(), Skipped: Held, Refusal: err}, nil
	}
	if err != nil {
		return nil, err
	}
	defer attempt.Close()
	if err := attempt.Sending(ctx); err != nil {
		return nil, fmt.Errorf("the command was not run: %w", err)
	}
	started, err := c.run(ctx)
	if err != nil && c.Failed != nil {
		c.Failed(err)
	}
	check := attempt.Check // A program that fails may have written all the same.
	if !started {
		check = attempt.CheckUnsaved
	}
	result, err := check(ctx)
	if err != nil {
		return nil, &MaybeWrittenError{err}
	}
	return &Outcome{Result: result}, nil
}

// LearnOptions say more about the write to learn from.
type LearnOptions struct {
	// Skip names the tables, or SCHEMA.*, to leave unread.
	Skip []string
	// Choices names the values that the application may store as codes.
	Choices []string
}

// Learn runs the command, and learns a contract from what it wrote. After any error but a *MaybeWrittenError, the
// program was not run.
func (c Command) Learn(ctx context.Context, reader source.Reader, o LearnOptions) (*contract.Contract, error) {
	var params []learn.Param
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		params = append(params, learn.Param{
			Name: name, Value: c.Values[name], Choice: slices.Contains(o.Choices, name),
		})
	}
	var started bool
	learned, err := learn.FromWrite(ctx, reader, params, o.Skip, func() (err error) {
		started, err = c.run(ctx)
		return err
	})
	if err != nil && started {
		return nil, &MaybeWrittenError{err}
	}
	return learned, err
}

// run starts the program and waits for its end.
func (c Command) run(ctx context.Context) (started bool, err error) {
	if len(c.Args) == 0 {
		return false, errors.New("the command names no program")
	}
	child := exec.Command(c.Args[0], c.Args[1:]...)
	child.Stdin = c.Stdin
	child.Stdout = c.Output
	child.Stderr = c.Output
	child.Env = c.environment()
	if err := child.Start(); err != nil {
		return false, err
	}
	stop := context.AfterFunc(ctx, func() {
		_ = child.Process.Kill() // It may have ended on the same Ctrl-C.
	})
	defer stop()
	return true, child.Wait()
}

func (c Command) environment() []string {
	pairs := environ.For(c.Args...)
	for name, v := range c.Values {
		if !v.IsNull() {
			pairs = append(pairs, paramPrefix+strings.ToUpper(name)+"="+v.Text)
		}
	}
	return pairs
}
