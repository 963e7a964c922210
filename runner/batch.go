package runner

import (
	"context"
	"iter"
	"time"

	"github.com/reprise/reprise/verifier/ledger"
)

// Batch is a list as one task has run it, under whatever names its file has had.
type Batch struct {
	// Name is unique among the task's batches, and is in its rows' keys.
	Name string        `json:"name"`
	Task ledger.Origin `json:"task"`
	// Path is where its file last was. It is empty for a batch of an earlier release.
	Path string `json:"path,omitempty"`
	// Content is a digest of the rows that the file then had, in any order.
	Content string `json:"content,omitempty"`
	// Shapes has each set of parameters that its rows have had.
	Shapes  [][]string `json:"shapes"`
	Updated time.Time  `json:"updated"`
	// KeyedByOrigin says that some of its rows have the keys of an earlier release.
	KeyedByOrigin bool `json:"keyed_by_origin,omitempty"`
	// Queued says that its rows are with workers, who may enter them at any time.
	Queued bool `json:"queued,omitempty"`
	// Again says that it repeats rows on purpose, and Finished that its last run left none to do.
	Again    bool `json:"again,omitempty"`
	Finished bool `json:"finished,omitempty"`
}

// Batches keeps the batches, and the ledger's keys of the rows that each has had.
type Batches interface {
	// Batches lists them all, the latest first.
	Batches(ctx context.Context) ([]*Batch, error)
	// PutBatch adds a batch or replaces it. Its keys stay.
	PutBatch(ctx context.Context, b *Batch) error
	// RowKeys gives each key, some perhaps twice, until that fails.
	RowKeys(ctx context.Context, b *Batch, each func(key string) error) error
	AddRowKeys(ctx context.Context, b *Batch, keys iter.Seq[string]) error
	// AttemptKeys is RowKeys for every attempt in the ledger.
	AttemptKeys(ctx context.Context, each func(key string) error) error
}
