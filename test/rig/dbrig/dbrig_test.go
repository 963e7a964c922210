package dbrig

import "testing"

func TestEachEngineGivesAnEmptyDatabase(t *testing.T) {
	for name, open := range map[string]func(testing.TB) *DB{"postgres": Postgres, "mariadb": MariaDB, "sqlite": SQLite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for range 2 {
				db := open(t)
				db.Run(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
				if got := db.Text(t, "SELECT count(*) FROM t"); got != "1" {
					t.Errorf("%s rows, want 1", got)
				}
			}
		})
	}
}
