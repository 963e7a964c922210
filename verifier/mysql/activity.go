package mysql

import (
	"context"
	"strings"

	"github.com/reprise/reprise/verifier/internal/reading"
)

// activity is what MariaDB shows of the writing that it has done.
type activity struct {
	// transactions rises when one first writes, and again when it commits.
	transactions string
	// log rises for a sequence too, and for the server's own cleaning up.
	log string
	// definitions are the counts of the statements that define things.
	definitions string
}

func (r *Reader) activity(ctx context.Context) (a activity, err error) {
	var name, value string
	err = reading.ForEach(
		ctx,
		r.pool,
		`SHOW GLOBAL STATUS WHERE variable_name IN ('Innodb_max_trx_id', 'Innodb_lsn_current')
		OR variable_name LIKE 'Com_create%' OR variable_name LIKE 'Com_alter%' OR variable_name LIKE 'Com_drop%' OR variable_name LIKE 'Com_rename%'`,
		[]any{&name, &value},
		func() {
			switch strings.ToLower(name) {
			case "innodb_max_trx_id":
				a.transactions = value
			case "innodb_lsn_current":
				a.log = value
			default:
				a.definitions += value + " "
			}
		},
	)
	return a, err
}

// rest is the activity at a moment when no other statement is running, and otherwise nil. A commit is
// counted just before it shows, so only then does a snapshot that follows hold all that was counted.
func (r *Reader) rest(ctx context.Context) *activity {
	if !r.mariadb {
		return nil
	}
	a, err := r.activity(ctx)
	var name, running string
	if err != nil || a.transactions == "" || a.log == "" ||
		r.pool.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Threads_running'").Scan(&name, &running) != nil ||
		running != "1" {
		return nil
	}
	return &a
}

// Stale can tell only on MariaDB, and only while nothing at all is written on the server.
func (s *snapshot) Stale(ctx context.Context) (bool, error) {
	if s.rest == nil {
		return true, nil
	}
	now, err := s.reader.activity(ctx)
	if len(s.layout.sequences) == 0 {
		now.log = s.rest.log
	}
	return now != *s.rest, err
}
