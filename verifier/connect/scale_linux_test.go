package connect

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger/sqlledger"
	"github.com/reprise/reprise/verifier/source"
)

const (
	tables = 300
	rounds = 7
	// Each save adds a row to the largest table and changes another.
	scaleContract = `version: 1
effects:
  - {kind: record_written, table: t0, match: {code: {param: code}}}
  - {kind: field_equals, table: t0, match: {id: 5}, field: note, value: {param: code}}
frame:
  database: {}
`
)

type dialect struct {
	name        string
	open        func(testing.TB) *dbrig.DB
	key, series string // series selects g from 1 to %d
	sizes       []int
}

var dialects = []dialect{
	{
		"postgres",
		dbrig.Postgres,
		"serial PRIMARY KEY",
		"generate_series(1, %d) g",
		[]int{10_000, 1_000_000, 10_000_000},
	},
	{
		"sqlite",
		dbrig.SQLite,
		"INTEGER PRIMARY KEY",
		"(WITH RECURSIVE s(g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < %d) SELECT g FROM s)",
		[]int{10_000, 1_000_000},
	},
	{
		"mariadb",
		dbrig.MariaDB,
		"int AUTO_INCREMENT PRIMARY KEY",
		"(SELECT seq AS g FROM seq_1_to_%d) s",
		[]int{10_000, 1_000_000},
	},
}

// fill makes tables whose sizes fall off as 1, 1/2, 1/3 and so on.
func (d dialect) fill(b *testing.B, db *dbrig.DB, rows int) {
	var shares float64
	for i := range tables {
		shares += 1 / float64(i+1)
	}
	for i := range tables {
		db.Run(
			b,
			fmt.Sprintf(
				`CREATE TABLE t%[1]d (id %s, code varchar(40), name varchar(80), note text, owner int,
				amount decimal(12, 2), weight double precision, changed timestamp NULL);
			INSERT INTO t%[1]d (code, name, note, owner, amount, weight, changed)
			SELECT concat('C-', g), concat('Customer number ', g * 7), 'Seen today, and to be seen again in two weeks',
				g %% 97, g / 100.0, g / 7.0, '2027-01-31 09:30:00' FROM %[3]s`,
				i,
				d.key,
				fmt.Sprintf(d.series, int(float64(rows)/shares/float64(i+1)+0.5)),
			),
		)
	}
	if d.name == "postgres" {
		db.Run(b, "VACUUM ANALYZE")
		db.Run(b, "CREATE INDEX ON t0 (code); CHECKPOINT")
	} else {
		db.Run(b, "CREATE INDEX by_code ON t0 (code)")
	}
}

// readAsText fetches every row and does nothing with it, which is the least that a full read can cost.
func (d dialect) readAsText(b *testing.B, db *dbrig.DB) time.Duration {
	read := func(query string) {
		rows, err := db.Query(query)
		rt.Must(b, err)
		defer rows.Close()
		fields := make([]any, 8)
		for i := range fields {
			fields[i] = new(sql.RawBytes)
		}
		for err == nil && rows.Next() {
			err = rows.Scan(fields...)
		}
		rt.Must(b, err)
		rt.Must(b, rows.Err())
	}
	if d.name == "postgres" {
		conn, err := pgconn.Connect(b.Context(), db.URL)
		rt.Must(b, err)
		defer conn.Close(b.Context())
		read = func(query string) { rt.Must(b, conn.Exec(b.Context(), query).Close()) }
	}
	start := time.Now()
	for i := range tables {
		read(fmt.Sprint("SELECT * FROM t", i))
	}
	return time.Since(start)
}

// BenchmarkCheck times Begin and Check with the whole-database frame. The first
// attempt, which connects and reads the catalog, is reported apart.
func BenchmarkCheck(b *testing.B) {
	checked, err := contract.Parse("contract.yaml", []byte(scaleContract))
	rt.Must(b, err)
	for _, d := range dialects {
		for _, rows := range d.sizes {
			b.Run(fmt.Sprintf("%s/%d", d.name, rows), func(b *testing.B) {
				db := d.open(b)
				d.fill(b, db, rows)
				threeReads := d.readAsText(b, db) + d.readAsText(b, db) + d.readAsText(b, db)
				resetPeakMemory(b)
				v := newVerifier(b, db.URL)
				var begins, wholes []time.Duration
				for i := range rounds + 1 {
					begin, whole := save(b, v, db, checked, fmt.Sprint("new-", i))
					begins = append(begins, begin)
					wholes = append(wholes, whole)
				}
				for unit, took := range map[string]time.Duration{
					"first-begin-ms": begins[0], "first-whole-ms": wholes[0],
					"begin-ms": median(begins[1:]), "whole-ms": median(wholes[1:]), "3-reads-ms": threeReads,
				} {
					b.ReportMetric(took.Seconds()*1000, unit)
				}
				b.ReportMetric(float64(threeReads)/float64(median(wholes[1:])), "x-faster")
				b.ReportMetric(peakMegabytes(b), "peak-MB")
				b.ReportMetric(0, "ns/op")
				if rows <= 1_000_000 {
					recheck(b, v, db, *checked)
				}
			})
		}
	}
}

// save times one confirmed write, less the write itself and the quiet period.
func save(
	b *testing.B,
	v *verifier.Verifier,
	db *dbrig.DB,
	checked *contract.Contract,
	code string,
) (begin, whole time.Duration) {
	start := time.Now()
	attempt, err := v.Begin(b.Context(), verifier.Write{
		Contract: checked, Params: contract.Params{Values: source.Row{"code": rt.Text(code)}},
	})
	rt.Must(b, err)
	begin = time.Since(start)
	rt.Must(b, attempt.Sending(b.Context()))
	db.Run(b, fmt.Sprintf("INSERT INTO t0 (code) VALUES ('%[1]s'); UPDATE t0 SET note = '%[1]s' WHERE id = 5", code))
	result, err := attempt.Check(b.Context())
	rt.Must(b, err)
	if result.Verdict != verifier.Confirmed {
		b.Fatal(result.Summary())
	}
	return begin, begin + result.Took - result.Quiet
}

// recheck times the index that follows a first confirmation, and a recheck that finds one late change.
func recheck(b *testing.B, v *verifier.Verifier, db *dbrig.DB, checked contract.Contract) {
	checked.RecheckAfterS = 0.001
	resetPeakMemory(b)
	save(b, v, db, &checked, "provisional")
	start := time.Now()
	rt.Must(b, v.Close()) // it waits for the index
	b.ReportMetric(time.Since(start).Seconds()*1000, "index-ms")
	db.Run(b, "UPDATE t7 SET owner = -1 WHERE id = 3")
	start = time.Now()
	results, err := v.RecheckDue(b.Context())
	rt.Must(b, err)
	if len(results) != 1 || results[0].Verdict != verifier.Refuted {
		b.Fatalf("the late change gave %v", results)
	}
	b.ReportMetric(time.Since(start).Seconds()*1000, "recheck-ms")
	b.ReportMetric(peakMegabytes(b), "recheck-peak-MB")
}

func newVerifier(t testing.TB, address string) *verifier.Verifier {
	reader, err := Open(t.Context(), address)
	rt.Must(t, err)
	ledger, err := sqlledger.Open(t.Context(), "sqlite:"+filepath.Join(t.TempDir(), sqlledger.StateFile))
	rt.Must(t, err)
	v := verifier.New(reader, ledger)
	t.Cleanup(func() {
		v.Close()
		ledger.Close()
		reader.Close()
	})
	return v
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func resetPeakMemory(b *testing.B) {
	debug.FreeOSMemory()
	rt.Must(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

// peakMegabytes is the most that this process has had resident.
func peakMegabytes(b *testing.B) float64 {
	status, err := os.ReadFile("/proc/self/status")
	rt.Must(b, err)
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	rt.Must(b, err)
	return kilobytes / 1024
}
