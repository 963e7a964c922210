package mysql

import (
	"context"
	"database/sql"
	"strings"

	"github.com/reprise/reprise/internal/sqlrows"
)

// activity is what a server shows of the writing that it has done. MySQL shows only the definitions.
type activity struct {
	// transactions rises when one first writes, and again when it commits.
	transactions string
	// log rises for a sequence too, and for the server's own cleaning up.
	log string
	// definitions are the counts of the statements that define things.
	definitions string
}

func readActivity(ctx context.Context, pool *sql.DB) (activity, error) {
	const query = `SHOW GLOBAL STATUS WHERE variable_name IN ('Innodb_max_trx_id', 'Innodb_lsn_current')
		OR variable_name LIKE 'Com_create%' OR variable_name LIKE 'Com_alter%'
		OR variable_name LIKE 'Com_drop%' OR variable_name LIKE 'Com_rename%' OR variable_name = 'Com_truncate'`
	var a activity
	var name, value string
	err := sqlrows.ForEach(ctx, pool, query, []any{&name, &value}, func() {
		switch strings.ToLower(name) {
		case "innodb_max_trx_id":
			a.transactions = value
		case "innodb_lsn_current":
			a.log = value
		default:
			a.definitions += value + " "
		}
	})
	return a, err
}

// atRest reports whether the activity tells of every write, and no other statement is running just after it was
// read. A commit is counted just before it shows, so only then does a snapshot that follows hold all that was counted.
func (a activity) atRest(ctx context.Context, pool *sql.DB) bool {
	if a.transactions == "" || a.log == "" {
		return false
	}
	var name, running string
	err := pool.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Threads_running'").Scan(&name, &running)
	return err == nil && running == "1"
}
