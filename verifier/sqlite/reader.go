package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/sqlguard"
)

// Reader reads one database file.
type Reader struct {
	path string

	mu     sync.Mutex
	latest *image // shared by every snapshot until the next commit
	// log is the last commit that was seen in the write-ahead log.
	log logPosition
}

// A snapshot waits up to pauseTimeout for a pause in the application's writes, and looks every retryEvery.
const (
	pauseTimeout = 5 * time.Second
	retryEvery   = 2 * time.Millisecond
)

// Open checks that path is a SQLite database. It never creates one.
func Open(path string) (*Reader, error) {
	resolved, err := reading.RealPath(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	r := &Reader{path: resolved}
	if _, err := r.stamp(); err != nil {
		r.Close()
		return nil, cannotRead(path, err)
	}
	return r, nil
}

func cannotRead(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the SQLite database %s does not exist", path)
	}
	return fmt.Errorf("cannot read the SQLite database %s: %w", path, err)
}

// Dialect is SQLite.
func (r *Reader) Dialect() source.Dialect { return source.SQLite }

// Identity is the file's real path.
func (r *Reader) Identity(context.Context) (string, error) { return "sqlite:" + r.path, nil }

// Snapshot fixes the last committed state.
func (r *Reader) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	img, err := r.awaitImage(ctx)
	if err != nil {
		return nil, cannotRead(r.path, err)
	}
	s := &snapshot{SQL: reading.NewSQL(sqlguard.SQLite, img.rows), image: img, reader: r, scope: scope}
	if err := img.layout.Admit(scope); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// awaitImage is current, tried again while the application is in the middle of a write.
func (r *Reader) awaitImage(ctx context.Context) (*image, error) {
	deadline := time.Now().Add(pauseTimeout)
	for {
		img, err := r.current(ctx)
		midWrite := errors.Is(err, errWriting) || errors.Is(err, errCrashed)
		if !midWrite || time.Now().After(deadline) {
			return img, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%w (%w)", err, ctx.Err())
		case <-time.After(retryEvery):
		}
	}
}

// current returns an image of the present state, counting the caller as a user.
func (r *Reader) current(ctx context.Context) (*image, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, err := r.stamp()
	if err != nil {
		return nil, err
	}
	if r.latest == nil || !r.latest.stamp.equal(now) {
		img, err := newImage(ctx, r.path, now)
		if err != nil {
			return nil, err
		}
		r.replaceLatest(img)
	}
	r.latest.users++
	return r.latest, nil
}

func (r *Reader) replaceLatest(img *image) {
	if r.latest != nil && r.latest.users == 0 {
		r.latest.close()
	}
	r.latest = img
}

func (r *Reader) release(img *image) {
	r.mu.Lock()
	defer r.mu.Unlock()
	img.users--
	if img.users == 0 && img != r.latest {
		img.close()
	}
}

// stamp needs r.mu.
func (r *Reader) stamp() (stamp, error) {
	file, release, err := borrow(r.path)
	if err != nil {
		return stamp{}, err
	}
	defer release()
	s, err := stampOf(file, r.path, r.log)
	r.log = s.log
	return s, err
}

// Close ends the reader. Open snapshots stay readable until they are closed.
func (r *Reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replaceLatest(nil)
	return nil
}
