package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// probe is what our script says of a frame.
type probe struct {
	Version string  `json:"version"`
	Loading bool    `json:"loading"`
	Width   int     `json:"width"`
	Height  int     `json:"height"`
	Scale   float64 `json:"scale"`
	Rows    int     `json:"rows"`
}

// reading is a tab at one moment. It never changes once it is made.
type reading struct {
	backends.Snapshot
	tab    *tab
	at     time.Time
	took   time.Duration
	probes map[cdp.FrameID]probe
	frames map[cdp.FrameID]*frame
	// elements says where each node came from, and tables holds each table's rows, in view or not.
	elements map[backends.Ref]element
	tables   map[backends.Ref][]*outline.Item
}

// element is a node of a document.
type element struct {
	frame *frame
	node  cdp.BackendNodeID
}

func sameReading(a, b *reading) bool {
	return a == b ||
		slices.Equal(a.Windows, b.Windows) && slices.Equal(a.Nodes, b.Nodes) &&
			maps.EqualFunc(a.tables, b.tables, sameRows)
}

const (
	// trusted is the least time for which a page that reports no change is believed. Some changes, such
	// as those in a closed shadow tree, show only in a reading.
	trusted = time.Second
	// settling is the pause before reading again a page that changed under a reading.
	settling = 10 * time.Millisecond
)

var (
	errLoading = errors.New("the page is still loading")
	errBlocked = errors.New("a dialog has opened")
)

// unblocked gives a context that also ends when a dialog opens in a tab, with the cause errBlocked.
func (b *Backend) unblocked(ctx context.Context, t *tab) (context.Context, func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	if t.dialog != nil {
		cancel(errBlocked)
	}
	stop := context.AfterFunc(t.blocked, func() { cancel(errBlocked) })
	return ctx, func() { stop(); cancel(nil) }
}

// changedUnder reports whether an error comes from a page that navigated or lost a frame meanwhile.
func changedUnder(err error) bool {
	var refused *cdproto.Error
	return errors.Is(err, errLoading) || errors.Is(err, errBlocked) || errors.Is(err, backends.ErrGone) ||
		errors.As(err, &refused)
}

// read gives the front tab as it is now. A document that is only partly there is no reading.
func (b *Backend) read(ctx context.Context) (*reading, error) {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		r, err := b.readOnce(ctx)
		if !changedUnder(err) {
			return r, err
		}
		if attempt == attempts {
			return nil, errLoading
		}
		if !errors.Is(err, errBlocked) {
			time.Sleep(settling)
		}
	}
}

func (b *Backend) untilReadable(ctx context.Context) error {
	for {
		if _, err := b.Serial(ctx); !errors.Is(err, errLoading) {
			return err
		}
	}
}

func (b *Backend) readOnce(ctx context.Context) (*reading, error) {
	t, err := b.front()
	if err != nil {
		return nil, err
	}
	if r := b.underDialog(t); r != nil {
		return r, nil
	}
	ctx, done := b.unblocked(ctx, t)
	defer done()
	b.mu.Lock()
	last := b.latest
	stale := b.stale
	recording := b.queue != nil
	b.stale = false
	b.mu.Unlock()
	r := &reading{tab: t}
	r.probes, err = evaluateAll[probe](
		ctx,
		b.worlds(t),
		fmt.Sprintf("globalThis.reprise?.probe(%t) ?? {loading: true}", recording),
	)
	r.at = time.Now() // The tree that is read next holds every change until now.
	switch main, ok := r.probes[t.root]; {
	case err != nil:
	case !ok || main.Loading:
		err = errLoading
	case !stale && last != nil && last.tab == t && maps.Equal(last.probes, r.probes) && b.sameDocuments(last) && time.Since(last.at) < max(trusted, 10*last.took):
		return last, nil
	default:
		// The page is told that it has the focus wherever the browser is. Telling a tab that has no page yet crashes it.
		t.focus.Do(func() {
			devtools.Start(
				t.Session,
				emulation.SetFocusEmulationEnabled,
				emulation.SetFocusEmulationEnabledParams{Enabled: true},
			)
		})
		err = b.readTree(ctx, r)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.stale = b.stale || stale
		return nil, err
	}
	r.took, b.latest = time.Since(r.at), r
	if b.shown != nil && sameReading(b.shown, r) {
		b.shown = r
	}
	return r, nil
}

func (b *Backend) sameDocuments(r *reading) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range r.frames {
		if f.document != f.session.document {
			return false
		}
	}
	return true
}

func (b *Backend) current(ctx context.Context) (*reading, error) {
	r, _, err := b.serial.Current(ctx)
	return r, err
}

// Snapshot reads the front tab. Closed menus and tabs are not in a browser's accessibility tree, so both scopes give the same.
func (b *Backend) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	r, serial, err := b.serial.Current(ctx)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	b.shown = r
	b.mu.Unlock()
	return &backends.Snapshot{Serial: serial, Windows: slices.Clone(r.Windows), Nodes: slices.Clone(r.Nodes)}, nil
}

// Serial counts the changes between readings.
func (b *Backend) Serial(ctx context.Context) (uint64, error) { return b.serial.Serial(ctx) }

// Wait returns once the serial exceeds after. It waits through a page's loading.
func (b *Backend) Wait(ctx context.Context, after uint64) error {
	for {
		if err := b.serial.Wait(ctx, after); !errors.Is(err, errLoading) {
			return err
		}
	}
}
