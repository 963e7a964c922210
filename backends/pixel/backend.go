package pixel

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
	"github.com/reprise/reprise/internal/vision/layout"
)

// Backend sees another backend's application as pixels only.
type Backend struct {
	// Backend is the platform's. Its tree, if it has one, is never read.
	backends.Backend

	mu     sync.Mutex
	reader *vision.Reader
	serial uint64
	// changed is when the pixels or the input last did.
	changed time.Time
	// seen is the platform's serial at the time of the shots.
	seen  uint64
	shots []*shot
	unit  int
	scene scene
	hand  hand
	// recording is set while a person's input is followed.
	recording atomic.Bool
}

// New wraps a backend, and closes it with itself or on failure.
func New(platform backends.Backend) (*Backend, error) {
	reader, err := vision.NewReader()
	if err != nil {
		platform.Close()
		return nil, err
	}
	return &Backend{Backend: platform, reader: reader, unit: layout.UsualUnit}, nil
}

// Check tries to load Tesseract and its languages.
func Check() backends.Ability {
	const name = "text on pixels"
	reader, err := vision.NewReader()
	if err != nil {
		return backends.Ability{
			Name:     name,
			Optional: true,
			Detail:   "only the pixel and vnc backends need it",
			Fix:      err.Error(),
		}
	}
	defer reader.Close()
	return backends.Ability{
		Name:     name,
		OK:       true,
		Optional: true,
		Detail:   "Tesseract " + reader.Version() + ", language " + reader.Language,
	}
}

// Kind is Pixels.
func (b *Backend) Kind() backends.Kind { return backends.Pixels }

// Close frees Tesseract and closes the platform's backend.
func (b *Backend) Close() error {
	b.mu.Lock()
	b.reader.Close()
	b.mu.Unlock()
	return b.Backend.Close()
}

// Snapshot reads the application's windows. Only what shows can be read, whatever the scope.
func (b *Backend) Snapshot(ctx context.Context, _ backends.Scope) (*backends.Snapshot, error) {
	b.awaitAnswer(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.shoot(ctx); err != nil {
		return nil, err
	}
	for _, s := range b.shots {
		if s.sheet != nil {
			continue
		}
		page := layout.Read(s.frame.Image, b.unit)
		var err error
		if s.sheet, err = readSheet(ctx, b.reader, page); err != nil {
			return nil, err
		}
		if s == b.shots[0] {
			b.unit = page.Unit
		}
	}
	snapshot := b.scene.compose(b.shots, &b.hand)
	snapshot.Serial = b.serial
	return snapshot, nil
}

// Read finds an element in a new snapshot.
func (b *Backend) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	return b.first(ctx, func(n backends.Node) bool { return n.Ref == ref })
}

// Focused reads the field that shows the caret, or that answered the last click. A recording gets
// none, since reading a picture for each key would fall behind a typist.
func (b *Backend) Focused(ctx context.Context) (backends.Node, error) {
	if b.recording.Load() {
		return backends.Node{}, backends.ErrGone
	}
	return b.first(ctx, func(n backends.Node) bool { return n.Is(backends.Focused) })
}

func (b *Backend) first(ctx context.Context, test func(backends.Node) bool) (backends.Node, error) {
	s, err := b.Snapshot(ctx, backends.Showing)
	if err != nil {
		return backends.Node{}, err
	}
	i := slices.IndexFunc(s.Nodes, test)
	if i < 0 {
		return backends.Node{}, backends.ErrGone
	}
	n := s.Nodes[i]
	n.Parent = -1
	return n, nil
}

// Column fails with ErrNoTree: rows out of view cannot be read without scrolling.
func (b *Backend) Column(context.Context, backends.Ref, int) ([]string, error) {
	return nil, backends.ErrNoTree
}

// Reveal does nothing, since every node is in view.
func (b *Backend) Reveal(context.Context, backends.Ref, int) error { return nil }
