package verifier

import (
	"context"
	"errors"
)

var errPending = errors.New("the verifier is not finished")

type (
	Trace    struct{}
	Excuse   struct{}
	Attempt  struct{}
	Verifier struct{}
	// Description is a contract in words.
	Description struct{ Checks, Allows, NotCovered []string }
)

func New(reader Reader, ledger Ledger) *Verifier                   { return &Verifier{} }
func (v *Verifier) Close() error                                   { return nil }
func (v *Verifier) Begin(context.Context, Write) (*Attempt, error) { return nil, errPending }
func (a *Attempt) ID() string                                      { return "" }
func (a *Attempt) Sending(context.Context) error                   { return errPending }
func (a *Attempt) Check(context.Context) (*Result, error)          { return nil, errPending }
func (a *Attempt) CheckUnsaved(context.Context) (*Result, error)   { return nil, errPending }
func (a *Attempt) Peek(context.Context) ([]Reason, error)          { return nil, errPending }
func (a *Attempt) Close() error                                    { return nil }
func (c *Contract) Describe() Description                          { return Description{} }
func (d Description) String() string                               { return "" }
func (e *Excuse) String() string                                   { return "" }
