package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// routine sends statements that every snapshot repeats. Planning them costs three
// times as much as running them, so a direct connection keeps them prepared. The
// server plans again after DDL and checks privileges on each run.
func (s *session) routine(ctx context.Context, b *pgx.Batch) error {
	return s.do(ctx, func(conn *pgx.Conn) error {
		for i := 0; s.direct && i < b.Len(); i++ {
			query := b.QueuedQueries[i].SQL
			if _, err := conn.Prepare(ctx, query, query); err != nil {
				return err
			}
		}
		return conn.SendBatch(ctx, b).Close()
	})
}

// dropPlans drops what a connection prepared for another catalog, so that plans
// do not pile up in the server as sequences come and go.
func (s *session) dropPlans(ctx context.Context, fingerprint string) error {
	const key = "catalog"
	notes := s.conn.Conn().PgConn().CustomData()
	last, noted := notes[key]
	notes[key] = fingerprint
	if !s.direct || !noted || last == fingerprint {
		return nil
	}
	return s.do(ctx, func(conn *pgx.Conn) error {
		// If this is cut short, the driver has forgotten statements that the server still has.
		err := conn.DeallocateAll(ctx)
		if err != nil {
			_ = conn.Close(ctx)
		}
		return err
	})
}
