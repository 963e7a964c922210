package mysql

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/source"
)

func engineOf(database func(testing.TB) *dbrig.DB) rt.Engine {
	return rt.Engine{
		Serial: "int AUTO_INCREMENT PRIMARY KEY",
		New: func(t testing.TB, setup string) (*dbrig.DB, source.Reader) {
			db := database(t)
			db.Run(t, setup)
			r, err := Open(t.Context(), db.Reader(t))
			rt.Must(t, err)
			t.Cleanup(func() { r.Close() })
			return db, r
		},
	}
}

var engine = engineOf(dbrig.MariaDB)

func onBothServers(t *testing.T, test func(*testing.T, rt.Engine)) {
	t.Run("MariaDB", func(t *testing.T) { test(t, engine) })
	t.Run("MySQL", func(t *testing.T) { test(t, engineOf(dbrig.MySQL)) })
}

func TestSuite(t *testing.T) { onBothServers(t, func(t *testing.T, e rt.Engine) { e.Run(t) }) }

func TestRowsThatASnapshotIsNotKeptFromAreNotMissed(t *testing.T) {
	const setup = `CREATE TABLE pay (id int PRIMARY KEY) PARTITION BY RANGE (id)
			(PARTITION p0 VALUES LESS THAN (10), PARTITION p1 VALUES LESS THAN MAXVALUE);
		CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY);
		INSERT INTO pay VALUES (1), (2), (30); INSERT INTO a VALUES (5); INSERT INTO b VALUES (6)`
	const rewritten = " was truncated or rewritten"
	onBothServers(t, func(t *testing.T, e rt.Engine) {
		for statement, want := range map[string][]string{
			"ALTER TABLE pay DROP PARTITION p0":                   {"pay lost the partition p0", "pay" + rewritten},
			"ALTER TABLE pay TRUNCATE PARTITION p0":               {"pay" + rewritten},
			"ALTER TABLE pay EXCHANGE PARTITION p0 WITH TABLE a":  {"a" + rewritten, "pay" + rewritten},
			"RENAME TABLE a TO t, b TO a, t TO b":                 {"a" + rewritten, "b" + rewritten},
			"CREATE TABLE t (n int); DROP TABLE t; DELETE FROM a": {"-a id=5"},
		} {
			db, r := e.New(t, setup)
			rt.Want(t, rt.Across(t, r, func() { db.Run(t, statement) }), want...)
		}
	})
}

func TestTheServerHashesEveryTable(t *testing.T) {
	onBothServers(t, func(t *testing.T, e rt.Engine) {
		_, r := e.New(t, "CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
		if digest := rt.Take(t, r).(*snapshot).digests["t"]; !strings.HasPrefix(digest, "1 ") {
			t.Errorf("the digest is %q", digest)
		}
	})
}

func TestADatabaseGoesByTheServersSpellingOfItsName(t *testing.T) {
	db := dbrig.MySQL(t)
	db.Run(t, "CREATE TABLE visit (n int)")
	r, err := Open(t.Context(), db.Server.URLAs(db.Name, dbrig.Password, strings.ToUpper(db.Name)))
	rt.Must(t, err)
	defer r.Close()
	rt.Want(t, rt.Across(t, r, func() { db.Run(t, "INSERT INTO visit VALUES (1)") }), "+visit n=1")
}

func TestACertificateThatProvesNothingIsRefusedWithAdvice(t *testing.T) {
	selfSigned := dbrig.MySQL(t)
	plain := dbrig.MariaDB(t)
	forAnotherName := "?tls-ca=" + filepath.Join(selfSigned.Server.DataDir(), "ca.pem")
	for _, address := range []string{selfSigned.URL + "?tls=true", selfSigned.URL + forAnotherName, plain.URL + "?tls=true"} {
		_, err := Open(t.Context(), address)
		rt.WantError(t, err, "no TLS certificate that is trusted", "tls-ca=FILE")
	}
}

func TestSmallestChanges(t *testing.T) {
	long := strings.Repeat("9", 35) + "." + strings.Repeat("1", 29)
	steps := []rt.Step{
		{Type: "boolean", From: "true", To: "false", Spelt: "number 1"},
		{Type: "smallint", From: "-1", To: "1"},
		{Type: "mediumint unsigned", From: "16777215", To: "16777214", Spelt: "number 16777215"},
		{Type: "int(5) zerofill", From: "1", To: "2", Spelt: "number 1"},
		{Type: "bigint", From: "9223372036854775806", To: "9223372036854775807"},
		{
			Type:  "bigint unsigned",
			From:  "18446744073709551614",
			To:    "18446744073709551615",
			Spelt: "number 18446744073709551614",
		},
		{Type: "decimal(65, 30)", From: long + "1", To: long + "2", Spelt: "number " + long + "1"},
		{Type: "decimal(9, 5)", From: "4.25", To: "4.25001", Spelt: "number 4.25000"},
		{Type: "float", From: "2.7", To: "2.7000003", Spelt: "float 2.7"},
		{Type: "float", From: "16777215", To: "16777216", Spelt: "float 16777215"},
		{Type: "double", From: "2.7", To: "2.7000000000000006", Spelt: "float 2.7"},
		{Type: "double(20, 2)", From: "2.5", To: "2.51"},
		{Type: "double", From: "5e-324", To: "0"},
		{Type: "float", From: "1e-45", To: "NULL"},
		{Type: "varchar(4)", From: "''", To: "NULL"},
		{Type: "double", From: "-1.2345678901234568e-300", To: "-1.234567890123457e-300"},
		{Type: "double", From: "1.2345678901234568e-7", To: "1.234567890123457e-7"},
		{Type: "bit(9)", From: "b'100000001'", To: "b'100000000'", Spelt: "bytes 0101"},
		{Type: "char(4)", From: "'a'", To: "'A'", Spelt: "text a"},
		{Type: "varchar(4)", From: "'a'", To: "'a '"},
		{Type: "varchar(4) COLLATE utf8mb4_bin", From: "'😀'", To: "'😁'", Spelt: "text 😀"},
		{Type: "varchar(4) CHARSET latin1", From: "'é'", To: "'e'", Spelt: "text é"},
		{Type: "varchar(4) CHARSET sjis", From: "'山'", To: "'田'", Spelt: "text 山"},
		{Type: "enum('a', 'b')", From: "'a'", To: "'b'", Spelt: "text a"},
		{Type: "set('a', 'b')", From: "'a,b'", To: "'a'", Spelt: "text a,b"},
		{Type: "binary(2)", From: "x'00ff'", To: "x'00fe'", Spelt: "bytes 00ff"},
		{Type: "varbinary(2)", From: "x'ff'", To: "x'ff00'", Spelt: "bytes ff"},
		{Type: "date", From: "'2027-01-31'", To: "'2027-01-30'", Spelt: "date 2027-01-31"},
		{Type: "date", From: "'0000-00-00'", To: "NULL"},
		{
			Type:  "datetime",
			From:  "'2027-01-31 09:30:00'",
			To:    "'2027-01-31 09:30:01'",
			Spelt: "timestamp 2027-01-31 09:30:00",
		},
		{
			Type:  "datetime(6)",
			From:  "'2027-01-31 09:30:00.25'",
			To:    "'2027-01-31 09:30:00.250001'",
			Spelt: "timestamp 2027-01-31 09:30:00.25",
		},
		{
			Type:  "timestamp(6) NULL",
			From:  "from_unixtime(1800000000)",
			To:    "from_unixtime(1800000000.000001)",
			Spelt: "timestamp 2027-01-15 08:00:00",
		},
		{Type: "time(6)", From: "'-838:59:58'", To: "'-838:59:58.000001'"},
		{Type: "year", From: "2027", To: "2028", Spelt: "number 2027"},
		{Type: "int INVISIBLE", From: "1", To: "2"},
	}
	for _, size := range []string{"tiny", "", "medium", "long"} {
		steps = append(steps, rt.Step{Type: size + "text", From: "'NULL'", To: "NULL", Spelt: "text NULL"},
			rt.Step{Type: size + "blob", From: "x'fe'", To: "x'ff'", Spelt: "bytes fe"})
	}
	for typ, shape := range map[string]string{
		"point": "POINT(1 #)", "geometry": "POINT(1 #)", "linestring": "LINESTRING(0 0,1 #)", "polygon": "POLYGON((0 0,1 #,2 0,0 0))",
		"multipoint": "MULTIPOINT(1 #)", "multilinestring": "MULTILINESTRING((0 0,1 #))", "multipolygon": "MULTIPOLYGON(((0 0,1 #,2 0,0 0)))",
		"geometrycollection": "GEOMETRYCOLLECTION(POINT(1 #))",
	} {
		at := func(y string) string { return "ST_GeomFromText('" + strings.Replace(shape, "#", y, 1) + "')" }
		steps = append(steps, rt.Step{Type: typ, From: at("2"), To: at("2.0000000000000004")})
	}
	engine.Steps(t, "", slices.Concat(steps, []rt.Step{
		{Type: "json", From: `'{"a":1.0}'`, To: `'{"a": 1.0}'`, Spelt: `text {"a":1.0}`},
		{Type: "uuid", From: "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", To: "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12'"},
		{Type: "inet6", From: "'2001:db8::1'", To: "'2001:db8::2'", Spelt: "text 2001:db8::1"},
	}))
	engineOf(dbrig.MySQL).Steps(t, "", slices.Concat(steps, []rt.Step{
		{Type: "json", From: `'{"a":1.0}'`, To: `'{"a":1}'`, Spelt: `other {"a": 1.0}`},
		{Type: "vector(1)", From: "to_vector('[1]')", To: "to_vector('[1.0000001]')", Spelt: "bytes 0000803f"},
	}))
}

func TestTruncationAndCountersSetBack(t *testing.T) {
	db, r := engine.New(
		t,
		`CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 9; CREATE TABLE u (n int); INSERT INTO u VALUES (1);
		CREATE SEQUENCE alone NOCACHE; CREATE SEQUENCE owned; CREATE TABLE v (id int DEFAULT nextval(owned)); INSERT INTO v VALUES ()`,
	)
	rt.Want(t, rt.Across(t, r, func() {
		db.Run(t, "ALTER TABLE t AUTO_INCREMENT = 2; TRUNCATE u; DO nextval(alone); ALTER SEQUENCE owned RESTART")
	}), `counter of "t" 9>2 back`, "u was truncated or rewritten", `counter of "" 1>2`, `counter of "v" 1001>1 back`)
}

func TestWhatCannotBeReadExactlyNeedsASkip(t *testing.T) {
	db, r := engine.New(t, `CREATE TABLE old (n int) ENGINE MyISAM; CREATE SEQUENCE cached;
		CREATE TABLE t (n int, code varchar(4) CHARSET ascii); INSERT INTO t VALUES (1, x'fe')`)
	_, err := r.Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "old (its engine, MyISAM", "cached (it is a cached sequence", "mode: skip")
	_, err = rt.Take(t, r, "old", "cached").Since(t.Context(), rt.Take(t, r, "old", "cached"))
	rt.WantError(t, err, "comparing t", "column code")

	db.Run(t, "CREATE OR REPLACE USER partial IDENTIFIED BY 'p'; GRANT SELECT (n) ON t TO partial")
	partial, err := Open(t.Context(), db.Server.URLAs("partial", "p", db.Name))
	rt.Must(t, err)
	defer partial.Close()
	_, err = partial.Snapshot(t.Context(), source.Scope{})
	rt.WantError(t, err, "t (this account lacks SELECT")
}

func TestAnAccountThatSeesSomeTablesVouchesOnlyForThose(t *testing.T) {
	onBothServers(t, func(t *testing.T, e rt.Engine) {
		db, _ := e.New(t, "CREATE TABLE seen (n int); CREATE TABLE unseen (n int)")
		user := db.Name + "_some"
		db.Run(t, "CREATE USER "+user+" IDENTIFIED BY 'p'; GRANT SELECT ON seen TO "+user)
		r, err := Open(t.Context(), db.Server.URLAs(user, "p", db.Name))
		rt.Must(t, err)
		defer r.Close()
		_, err = r.Snapshot(t.Context(), source.Scope{})
		rt.WantError(t, err, "may not see every table", "SELECT ON "+db.Name+".*")
		named, err := r.Snapshot(t.Context(), source.Scope{Tables: []string{"seen"}})
		rt.Must(t, err)
		named.Close()
	})
}

func TestEveryVisibleDatabaseIsRead(t *testing.T) {
	db, _ := engine.New(t, "CREATE TABLE t (n int)")
	other := dbrig.MariaDB(t)
	other.Run(t, "CREATE TABLE t (n int); GRANT SELECT ON t TO "+db.Name+"_reader")
	r, err := Open(t.Context(), db.Server.URLAs(db.Name+"_reader", dbrig.Password, db.Name))
	rt.Must(t, err)
	defer r.Close()
	write := func() { other.Run(t, "INSERT INTO t VALUES (1)") }
	rt.Want(t, rt.Across(t, r, write), "+"+other.Name+".t n=1")
	rt.Want(t, rt.Across(t, r, write, other.Name+".*"))
}

func TestALostSnapshotIsAnError(t *testing.T) {
	db, r := engine.New(t, "CREATE TABLE t (n int)")
	before := rt.Take(t, r)
	db.Run(t, "INSERT INTO t VALUES (1); KILL USER "+db.Name+"_reader")
	_, err := rt.Take(t, r).Since(t.Context(), before)
	rt.WantError(t, err, "snapshot was lost")
}

func TestValuesThatTradePlacesAreSeen(t *testing.T) {
	db, r := engine.New(
		t,
		`CREATE TABLE n (a int, b int); INSERT INTO n VALUES (1, 23); CREATE TABLE s (a text, b text); INSERT INTO s VALUES ('x''', 'y');
		CREATE TABLE twins (a int); INSERT INTO twins VALUES (1), (1); CREATE TABLE z (id int PRIMARY KEY, a int); INSERT INTO z VALUES (1, 1), (2, 2)`,
	)
	rt.Equal(t, len(rt.Across(t, r, func() {
		db.Run(
			t,
			"UPDATE n SET a = 12, b = 3; UPDATE s SET a = 'x', b = '''y'; UPDATE twins SET a = 2; UPDATE z SET a = 3 - a",
		)
	}).Changes), 2+2+4+2)
}

func TestAServerAtRestIsNotStaleUntilACommit(t *testing.T) {
	db, r := engine.New(t, "CREATE TABLE t (n int)")
	tx, err := db.Begin()
	rt.Must(t, err)
	_, err = tx.Exec("INSERT INTO t VALUES (1)")
	rt.Must(t, err)
	for _, commit := range []func(){func() { rt.Must(t, tx.Commit()) }, func() { db.Run(t, "CREATE VIEW v AS SELECT 1") },
		func() { db.Run(t, "TRUNCATE t") }, func() { db.Run(t, "CREATE SEQUENCE s NOCACHE") }, func() { db.Run(t, "DO nextval(s)") }} {
		var s source.Snapshot
		rig.Eventually(t, "the server to rest", func() bool {
			if s != nil {
				s.Close()
			}
			s = rt.Take(t, r)
			stale, err := s.Stale(t.Context())
			return !stale && err == nil
		})
		commit()
		stale, err := s.Stale(t.Context())
		rt.Must(t, err)
		rt.Equal(t, stale, true)
	}
}
