package fleet

import (
	"context"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/verifier"
)

// library holds the shared bundles that a worker has read.
type library struct {
	*Queue
	known map[string]edition
}

type edition struct {
	bundle *bundles.Bundle
	digest bundles.Digest
}

// current gives a bundle as it is now, with every fix that has been approved.
func (l *library) current(ctx context.Context, address string) (*bundles.Bundle, error) {
	var digest bundles.Digest
	if err := l.db.QueryRowContext(ctx, "SELECT digest FROM shared_bundles WHERE address = $1", address).
		Scan(&digest); err != nil {
		return nil, err
	}
	if l.known[address].digest != digest {
		files, err := l.store.SharedFiles(ctx, address)
		if err != nil {
			return nil, err
		}
		b, err := bundles.Parse(address, files)
		if err != nil { // It may be of a newer version than this worker.
			return nil, &Unfit{runner.Refusal(err)}
		}
		l.known[address] = edition{b, b.Digest()}
	}
	return l.known[address].bundle, nil
}

// declared lists the writes of the other items that overlap one. Each is judged by its own worker.
func (l *library) declared(ctx context.Context, c *claim) ([]verifier.Declared, error) {
	others, err := l.overlapping(ctx, c)
	if err != nil {
		return nil, err
	}
	var writes []verifier.Declared
	fresh := map[string]*bundles.Bundle{c.bundle: l.known[c.bundle].bundle}
	for _, other := range others {
		if fresh[other.bundle] == nil {
			if fresh[other.bundle], err = l.current(ctx, other.bundle); err != nil {
				return nil, err
			}
		}
		b := fresh[other.bundle]
		for _, contract := range b.Contracts {
			writes = append(
				writes,
				verifier.Declared{Contract: contract, Params: bundles.NewValues(b.Flow.Params, other.params).Stored()},
			)
		}
	}
	return writes, nil
}
