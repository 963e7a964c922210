package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/reprise/reprise/verifier"
)

// patience is how long a snapshot waits for a pause in the application's writes.
const patience = 5 * time.Second

// Reader reads one database file.
type Reader struct {
	path string

	mu      sync.Mutex
	latest  *image // shared by every snapshot until the next commit
	watcher *watcher
}

// Open checks that path is a SQLite database. It never creates one.
func Open(path string) (*Reader, error) {
	r := &Reader{}
	var err error
	if r.path, err = filepath.Abs(path); err == nil {
		r.path, err = filepath.EvalSymlinks(r.path)
	}
	if err == nil {
		_, err = r.stamp(context.Background())
	}
	if err != nil {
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
func (r *Reader) Dialect() verifier.Dialect { return verifier.SQLite }

// Identity is the file's real path.
func (r *Reader) Identity(context.Context) (string, error) { return "sqlite:" + r.path, nil }

// Snapshot fixes the last committed state.
func (r *Reader) Snapshot(ctx context.Context, scope verifier.Scope) (verifier.Snapshot, error) {
	deadline := time.Now().Add(patience)
	for {
		img, err := r.current(ctx)
		if err == nil {
			s := &snapshot{image: img, reader: r, scope: scope}
			if err := img.structure.Admit(scope); err != nil {
				s.Close()
				return nil, err
			}
			return s, nil
		}
		if passing := errors.Is(err, errWriting) || errors.Is(err, errCrashed); !passing || time.Now().After(deadline) {
			return nil, cannotRead(r.path, err)
		}
		select {
		case <-ctx.Done():
			return nil, cannotRead(r.path, fmt.Errorf("%w (%w)", err, ctx.Err()))
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// current returns an image of the present state, counting the caller as a user.
func (r *Reader) current(ctx context.Context) (*image, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, err := r.stamp(ctx)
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
	switch {
	case img.users > 0:
	case img != r.latest:
		img.close()
	case img.stamp.wal(): // an idle read transaction would hold up checkpoints
		r.replaceLatest(nil)
	}
}

// stamp needs r.mu.
func (r *Reader) stamp(ctx context.Context) (stamp, error) {
	file, release, err := borrow(r.path)
	if err != nil {
		return stamp{}, err
	}
	defer release()
	s, err := stampOf(file)
	if err != nil || !s.wal() {
		return s, err
	}
	if r.watcher == nil || !os.SameFile(r.watcher.file, s.info) {
		c, err := connect(ctx, r.path, live)
		if err != nil {
			return s, err
		}
		r.closeWatcher()
		r.watcher = &watcher{c, s.info}
	}
	return s, r.watcher.QueryRowContext(context.WithoutCancel(ctx), "PRAGMA data_version").Scan(&s.commits)
}

// A watcher is an idle connection, whose data_version counts the others' commits.
type watcher struct {
	connection
	file os.FileInfo
}

func (r *Reader) closeWatcher() {
	if r.watcher != nil {
		r.watcher.close()
		r.watcher = nil
	}
}

// Close ends the reader. Open snapshots stay readable until they are closed.
func (r *Reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replaceLatest(nil)
	r.closeWatcher()
	return nil
}
