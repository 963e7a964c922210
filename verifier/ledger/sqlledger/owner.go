package sqlledger

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// owner is this process as the ledger knows it: a random name, and a lock on that name.
type owner struct {
	mu    sync.Mutex
	id    string
	lease time.Duration
	lock  processLock
}

// A processLock lasts exactly as long as its process. No clock is involved, so a kill is seen at once.
type processLock interface {
	// take locks a name, unless this process has the lock already. A lease that is not zero is how long it may idle.
	take(ctx context.Context, name string, lease time.Duration) error
	release() error
	// held reports whether any process has the lock on a name. It may be called during the others.
	held(ctx context.Context, name string) (bool, error)
}

func (o *owner) name(ctx context.Context) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.id == "" {
		o.id = rand.Text()
	}
	if err := o.lock.take(ctx, o.id, o.lease); err != nil {
		return "", err
	}
	return o.id, nil
}

func (o *owner) setLease(lease time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lease = lease
}

func (o *owner) resign() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.id = ""
	return o.lock.release()
}

// fileLock is a lock on a file beside a SQLite database.
type fileLock struct {
	dir  string
	file *flock.Flock
}

func (l *fileLock) path(name string) string { return filepath.Join(l.dir, filepath.Base(name)+".lock") }

func (l *fileLock) take(_ context.Context, name string, _ time.Duration) error {
	if l.file != nil {
		return nil
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	file := flock.New(l.path(name))
	if err := file.Lock(); err != nil {
		return err
	}
	l.file = file
	return nil
}

func (l *fileLock) release() error {
	file := l.file
	if file == nil {
		return nil
	}
	l.file = nil
	defer os.Remove(file.Path())
	return file.Close()
}

// held also removes the file of a process that has died.
func (l *fileLock) held(_ context.Context, name string) (bool, error) {
	file := flock.New(l.path(name), flock.SetFlag(os.O_RDONLY))
	free, err := file.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if free {
		file.Close()
		os.Remove(file.Path())
	}
	return !free, err
}

// sessionLock is an advisory lock in a PostgreSQL session.
type sessionLock struct {
	db      *sql.DB
	session *sql.Conn
}

// With these keepalives, the server drops the session of a machine that is cut off for about 45 seconds.
const lockSession = `SELECT pg_advisory_lock(hashtextextended($1, 0)), set_config('tcp_keepalives_idle', '15', false),
	set_config('tcp_keepalives_interval', '10', false), set_config('tcp_keepalives_count', '3', false)`

func (l *sessionLock) take(ctx context.Context, name string, lease time.Duration) error {
	if l.session != nil {
		if l.session.PingContext(context.WithoutCancel(ctx)) == nil {
			return nil
		}
		l.discard()
	}
	session, err := l.db.Conn(ctx)
	if err != nil {
		return err
	}
	l.session = session
	if _, err := session.ExecContext(ctx, lockSession, name); err != nil {
		l.discard()
		return err
	}
	if lease <= 0 {
		return nil
	}
	if _, err := session.ExecContext(ctx, fmt.Sprint("SET idle_session_timeout = ", lease.Milliseconds())); err != nil {
		l.discard()
		return err
	}
	return nil
}

func (l *sessionLock) release() error {
	if l.session == nil {
		return nil
	}
	// The server may be slow to notice the closed connection, and then ends the lock itself.
	_, _ = l.session.ExecContext(context.Background(), "SELECT pg_advisory_unlock_all()")
	l.discard()
	return nil
}

// discard closes the session, which with its lock and its settings must not go back to the pool.
func (l *sessionLock) discard() {
	_ = l.session.Raw(func(any) error { return driver.ErrBadConn })
	l.session = nil
}

func (l *sessionLock) held(ctx context.Context, name string) (bool, error) {
	const tryLock = "SELECT pg_try_advisory_xact_lock_shared(hashtextextended($1, 0))"
	var free bool
	err := l.db.QueryRowContext(ctx, tryLock, name).Scan(&free)
	return !free, err
}
