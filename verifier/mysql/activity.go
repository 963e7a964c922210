package mysql

import (
	"context"
	"strings"

	"github.com/reprise/reprise/verifier/internal/reading"
)

// activity is text that differs after anything has been written on the server: the end of InnoDB's log,
// and the counts of statements that define things. It is empty where the server does not show the log.
func (r *Reader) activity(ctx context.Context) (string, error) {
	var name, value string
	var all strings.Builder
	logged := false
	err := reading.ForEach(ctx, r.pool, `SHOW GLOBAL STATUS WHERE variable_name = 'Innodb_lsn_current'
		OR variable_name LIKE 'Com_create%' OR variable_name LIKE 'Com_alter%' OR variable_name LIKE 'Com_drop%' OR variable_name LIKE 'Com_rename%'`,
		[]any{&name, &value}, func() {
			logged = logged || strings.HasPrefix(name, "Innodb")
			all.WriteString(value + " ")
		})
	if err != nil || !logged {
		return "", err
	}
	return all.String(), nil
}

// rest is the activity at a moment when no other statement is running, and otherwise empty. A commit
// reaches the log just before it shows, so only then does a snapshot that follows hold all that the
// activity counts.
func (r *Reader) rest(ctx context.Context) string {
	if !r.mariadb {
		return ""
	}
	activity, err := r.activity(ctx)
	var name, running string
	if err != nil || r.pool.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Threads_running'").Scan(&name, &running) != nil || running != "1" {
		return ""
	}
	return activity
}

// Stale can tell only on MariaDB, and only while nothing at all is written on the server.
func (s *snapshot) Stale(ctx context.Context) (bool, error) {
	if s.rest == "" {
		return true, nil
	}
	activity, err := s.reader.activity(ctx)
	return activity != s.rest, err
}
