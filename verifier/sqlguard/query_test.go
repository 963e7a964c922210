package sqlguard

import (
	"slices"
	"strings"
	"testing"
)

var syntaxes = map[string]Syntax{"postgres": PostgreSQL, "mysql": MySQL, "sqlite": SQLite}

var admitted = []string{
	`SELECT REPLACE(code, ' ', '') FROM t WHERE id = %(id)s`,
	`select * from t where note = 'a; DROP TABLE t' ; -- done`,
	`SELECT "update", "into", t.sleep, t.lo_limit FROM "delete" t`,
	`/* why */ WITH v AS (SELECT 1 AS n) SELECT n %% 2 FROM v WHERE 'x' LIKE '%%x' AND n = %(n)s`,
	`SELECT 'it''s $5, ok?', 'pg_sleep(1)', updated_at, 1.5e3, 'Zoë' AS größe FROM t`,
	`SELECT '%%(name)s' FROM t WHERE a = %(a)s`,
	"SELECT 1 -- it's; DELETE\nFROM t",
}

var refused = map[string]string{
	``:                   "does not start",
	`DELETE FROM t`:      "does not start",
	`(SELECT 1)`:         "does not start",
	`SELECT 1; SELECT 2`: "second statement",
	`SELECT 1;;`:         "second statement",
	`WITH d AS (DELETE FROM t RETURNING *) SELECT * FROM d`: "DELETE",
	`WITH d AS (SELECT 1) UPDATE t SET a = 1`:               "UPDATE",
	`WITH d AS (SELECT 1) REPLACE INTO t VALUES (1)`:        "REPLACE",
	`SELECT * INTO copy FROM t`:                             "INTO",
	`SELECT 1e1into copy`:                                   "INTO",
	`SELECT 1 /*!50000 , 2 */`:                              "executable comment",
	`SELECT 1 /*M! , 2 */`:                                  "executable comment",
	`SELECT 1 /* /* */ ' */`:                                "comment inside",
	`SELECT 1 /* open`:                                      "unterminated",
	`SELECT 'a\'`:                                           "backslash",
	`SELECT $$a$$`:                                          "dollar quote",
	`SELECT 1$x$a$x$`:                                       "dollar quote",
	`SELECT 'open`:                                          "unterminated",
	`SELECT "open`:                                          "unterminated",
	`SELECT '%(a)s'`:                                        "placeholder inside",
	`SELECT "%(a)s"`:                                        "placeholder inside",
	`SELECT 1 FOR UPDATE`:                                   "locks rows",
	`SELECT 1 FOR NO KEY UPDATE`:                            "locks rows",
	`SELECT 1 for/**/share`:                                 "locks rows",
	`SELECT 1 FOR KEY SHARE`:                                "locks rows",
	`SELECT 1 LOCK IN SHARE MODE`:                           "locks rows",
	`SELECT NEXT VALUE FOR s`:                               "sequence",
	"SELECT sleep\v(1)":                                     "control character",
	"SELECT '\x00'":                                         "UTF-8",
}

func TestPlainSelectsAreAdmitted(t *testing.T) {
	for name, s := range syntaxes {
		for _, text := range admitted {
			if _, err := s.Parse(text, true); err != nil {
				t.Errorf("%s: %s: %v", name, text, err)
			}
		}
	}
}

func wantRefusal(t *testing.T, s Syntax, text, reason string) {
	t.Helper()
	if _, err := s.Parse(text, true); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("%.80q: got %v, want a refusal with %q", text, err, reason)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, reason := range refused {
		for _, s := range syntaxes {
			wantRefusal(t, s, text, reason)
		}
	}
	wantRefusal(t, SQLite, "SELECT "+strings.Repeat("1,", MaxLength), "longer than")
}

func TestBarredFunctionsHoweverSpelt(t *testing.T) {
	for name := range strings.FieldsSeq(`query_to_xml eval dblink dblink_exec set_config nextval setval get_lock pg_advisory_lock
		sleep pg_sleep pg_sleep_for master_pos_wait source_pos_wait pg_terminate_backend pg_cancel_backend load_file
		load_extension pg_read_file pg_ls_dir lo_import pg_notify`) {
		for _, s := range syntaxes {
			for _, call := range []string{name, strings.ToUpper(name) + " /**/ ", `"` + name + `"`, "pg_catalog." + name, `"a"."` + name + `"`} {
				wantRefusal(t, s, "SELECT "+call+"(1)", "calls "+name)
			}
		}
		wantRefusal(t, MySQL, "SELECT `"+name+"`(1)", "calls")
		wantRefusal(t, SQLite, "SELECT ["+name+"](1)", "calls")
		wantRefusal(t, PostgreSQL, "SELECT (1)."+name, "calls")
	}
	wantRefusal(t, PostgreSQL, `SELECT U&"pg_slee!0070" UESCAPE '!' (1)`, "Unicode escape")
}

func TestEachDatabasesOwnComments(t *testing.T) {
	wantRefusal(t, MySQL, "SELECT 1--sleep(1)", "calls")
	wantRefusal(t, MySQL, "SELECT 1 # '\n, sleep(1) -- '", "calls")
	wantRefusal(t, PostgreSQL, "SELECT 1 -- \r, pg_sleep(1)", "calls")
	wantRefusal(t, PostgreSQL, "SELECT a[pg_sleep(1)]", "calls")
	if _, err := MySQL.Parse("SELECT `update` FROM t", false); err != nil {
		t.Error(err)
	}
}

func TestPlaceholdersBecomeMarkers(t *testing.T) {
	query, err := PostgreSQL.Parse("SELECT '5%%' -- %(not)s\nWHERE a=%(a)s OR b=%(b)s OR c=%(a)s;", false)
	if want := "SELECT '5%'   WHERE a= $1  OR b= $2  OR c= $3 "; err != nil || query.SQL != want ||
		!slices.Equal(query.Params, []string{"a", "b", "a"}) {
		t.Errorf("got %q, %v, want %q", query, err, want)
	}
	const plain = `SELECT '%(a)s %%'`
	if query, err = SQLite.Parse(plain, false); err != nil || query.SQL != plain {
		t.Errorf("a query with no parameters became %q, %v", query.SQL, err)
	}
}

// What is sent to the database must itself be admitted, with nothing left to rewrite.
func FuzzParse(f *testing.F) {
	for _, text := range admitted {
		f.Add(text)
	}
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name, s := range syntaxes {
			query, err := s.Parse(text, false)
			if err != nil {
				continue
			}
			sent := query.SQL
			for i := range query.Params {
				sent = strings.Replace(sent, s.marker(i+1), " 0 ", 1)
			}
			tokens, err := s.split(sent)
			if err != nil && len(query.Params) > 0 && strings.Contains(text, strings.TrimSpace(s.marker(1))[:1]) {
				continue // a literal that looks like a marker was replaced instead
			}
			if err == nil {
				err = s.admit(slices.DeleteFunc(tokens, func(t token) bool { return t.text[0] == ' ' }))
			}
			if err != nil ||
				slices.ContainsFunc(tokens, func(t token) bool { return t.kind == space && t.text != "" }) {
				t.Errorf("%s: %q is sent as %q: %v", name, text, query.SQL, err)
			}
		}
	})
}
