package store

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

// presence is a lock that lasts exactly as long as this process: on a file beside a SQLite store, or
// in a session of a PostgreSQL one. No clock is involved, so a kill is seen at once.
type presence struct {
	sync.Mutex
	id      string
	file    *flock.Flock
	session *sql.Conn
	// lease, when set, is how long the session may be idle.
	lease time.Duration
}

// The server drops the session of a machine that is cut off for about 45 seconds.
const holdSession = `SELECT pg_advisory_lock(hashtextextended($1, 0)), set_config('tcp_keepalives_idle', '15', false),
	set_config('tcp_keepalives_interval', '10', false), set_config('tcp_keepalives_count', '3', false)`

// Owner names this process, and takes its lock again if a restart of the server dropped it.
func (s *Store) Owner(ctx context.Context) (string, error) {
	p := &s.presence
	p.Lock()
	defer p.Unlock()
	if p.id == "" {
		p.id = rand.Text()
	}
	if p.file != nil || p.session != nil && p.session.PingContext(context.WithoutCancel(ctx)) == nil {
		return p.id, nil
	}
	if !s.postgres {
		file := flock.New(s.ownerFile(p.id))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file.Path()), 0o700), file.Lock()); err != nil {
			return "", err
		}
		p.file = file
		return p.id, nil
	}
	if p.session != nil {
		discard(p.session)
		p.session = nil
	}
	session, err := s.db.Conn(ctx)
	if err != nil {
		return "", err
	}
	_, err = session.ExecContext(ctx, holdSession, p.id)
	if err == nil && p.lease > 0 {
		_, err = session.ExecContext(ctx, fmt.Sprint("SET idle_session_timeout = ", p.lease.Milliseconds()))
	}
	if err != nil {
		discard(session)
		return "", err
	}
	p.session = session
	return p.id, nil
}

// Alive reports whether an owner still holds its lock.
func (s *Store) Alive(ctx context.Context, owner string) (bool, error) {
	var free bool
	if s.postgres {
		err := s.db.QueryRowContext(ctx, "SELECT pg_try_advisory_xact_lock_shared(hashtextextended($1, 0))", owner).
			Scan(&free)
		return !free, err
	}
	file := flock.New(s.ownerFile(owner), flock.SetFlag(os.O_RDONLY))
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

func (s *Store) ownerFile(id string) string {
	return filepath.Join(s.home, "owners", filepath.Base(id)+".lock")
}

func (p *presence) end() error {
	p.Lock()
	defer p.Unlock()
	if p.session != nil {
		// The server may be slow to notice the closed connection, and then ends the lock itself.
		_, _ = p.session.ExecContext(context.Background(), "SELECT pg_advisory_unlock_all()")
		discard(p.session)
	}
	file := p.file
	p.id = ""
	p.file = nil
	p.session = nil
	if file != nil {
		defer os.Remove(file.Path())
		return file.Close()
	}
	return nil
}

// discard closes a session, which with its lock and its settings must not go back to the pool.
func discard(session *sql.Conn) {
	_ = session.Raw(func(any) error { return driver.ErrBadConn })
}
