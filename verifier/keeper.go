package verifier

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/internal/strictyaml"
)

// Keeper holds the contracts of the writes in a ledger. A Ledger that machines share is also a Keeper of
// their shared contracts; the rest are files.
type Keeper interface {
	KeptFile(ctx context.Context, path string) ([]byte, error)
	// KeepFile replaces a file, whose content was read as before.
	KeepFile(ctx context.Context, path string, before, after []byte) error
}

type disk struct{}

func (disk) KeptFile(_ context.Context, path string) ([]byte, error) {
	return strictyaml.ReadFile(path)
}

func (disk) KeepFile(_ context.Context, path string, _, after []byte) error {
	return atomicfile.Write(path, after, 0o644)
}

// keptContract is a contract's file, wherever it is.
type keptContract struct {
	Keeper
	path string
}

func contractOf(ledger Ledger, e *Entry) keptContract {
	if keeper, ok := ledger.(Keeper); ok && sharedpath.Is(e.ContractPath) {
		return keptContract{keeper, e.ContractPath}
	}
	return keptContract{disk{}, e.ContractPath}
}

// amended is an attempt's contract as it is kept now, with what a person has accepted since. It is nil
// when that cannot be read, or has other effects.
func amended(ctx context.Context, ledger Ledger, e *Entry) *Contract {
	c, _, err := contractOf(ledger, e).load(ctx)
	if err != nil || c.effectsDigest() != e.Effects {
		return nil
	}
	return c
}

func (k keptContract) load(ctx context.Context) (*Contract, []byte, error) {
	data, err := k.KeptFile(ctx, k.path)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the contract: %w", err)
	}
	c, err := k.parse(ctx, data)
	return c, data, err
}

func (k keptContract) parse(ctx context.Context, data []byte) (*Contract, error) {
	return ParseWith(k.path, data, func(profile string) ([]byte, error) {
		return k.KeptFile(ctx, filepath.Join(filepath.Dir(k.path), profile))
	})
}
