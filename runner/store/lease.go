package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync/atomic"
	"time"
)

// Postgres gives the database of a store that machines share.
func (s *Store) Postgres() (*sql.DB, error) {
	if !s.postgres {
		return nil, errors.New(
			"a queue needs a store that machines share; set REPRISE_STORE to a PostgreSQL address such as postgres://user@host/database",
		)
	}
	return s.db, nil
}

// Lease has this process count as dead once it has been silent for a time, as a frozen one is, and has it
// wait out a restart of the server. Until the context ends, it is never silent for that long.
func (s *Store) Lease(ctx context.Context, lease time.Duration) error {
	s.presence.Lock()
	s.presence.lease = lease
	s.presence.Unlock()
	s.Resign()
	if _, err := s.Owner(ctx); err != nil {
		return err
	}
	s.connector.patient.Store(true)
	go func() {
		for tick := time.Tick(lease / 5); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_, _ = s.Owner(ctx) // With the server away, the next beat tries again.
			}
		}
	}()
	return nil
}

// Resign leaves whatever this process has under way as if it had died. It goes on under another name.
func (s *Store) Resign() { _ = s.presence.end() } // A lock that cannot be given back goes with its session.

// outage is how long a leased store waits for its server to come back.
const outage = 2 * time.Minute

// connector opens connections to PostgreSQL.
type connector struct {
	driver.Connector
	patient atomic.Bool
}

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	for start := time.Now(); ; {
		conn, err := c.Connector.Connect(ctx)
		if err == nil || !c.patient.Load() || time.Since(start) > outage {
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(250 * time.Millisecond):
		}
	}
}
