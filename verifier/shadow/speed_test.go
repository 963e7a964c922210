package shadow_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/shadow"
)

// BenchmarkAdded times the same requests straight and through the proxy, on 300 tables that each have a sequence.
func BenchmarkAdded(b *testing.B) {
	p := newScriptedApp(b, dbrig.Postgres(b))
	for i := range 297 {
		p.db.Run(b, fmt.Sprintf(
			"CREATE TABLE t%[1]d (id serial PRIMARY KEY, name text); INSERT INTO t%[1]d (name) SELECT 'Customer ' || g FROM generate_series(1, 300) g",
			i,
		))
	}
	p.db.Run(b, "VACUUM ANALYZE")
	median := func(n int, request func(), then func()) float64 {
		times := make([]time.Duration, n)
		for i := range times {
			start := time.Now()
			request()
			times[i] = time.Since(start)
			then()
		}
		slices.Sort(times)
		return times[n/2].Seconds() * 1000
	}
	read := func(base string) func() { return func() { send(b, "GET", base+"/notes", jsonType, "") } }
	write := func(base string) func() { return func() { note(b, base, 1, "a", insert(1, "a")) } }
	for b.Loop() {
		straightRead := median(500, read(p.URL), func() {})
		straightWrite := median(40, write(p.URL), func() {})
		w := watch(b, open(b, p.db.URL), p.URL, noteRoutes, noteContract)
		b.ReportMetric(straightWrite, "straight-write-ms")
		b.ReportMetric(median(500, read(w.URL()), func() {})-straightRead, "read-added-ms")
		b.ReportMetric(median(20, write(w.URL()), func() { w.settled() })-straightWrite, "write-added-ms")
		colleague := func() { w.settled(); p.db.Run(b, "INSERT INTO log VALUES ('viewed')") }
		b.ReportMetric(median(20, write(w.URL()), colleague)-straightWrite, "write-after-commit-added-ms")
		b.ReportMetric(median(30, write(w.URL()), func() {})-straightWrite, "unbroken-write-added-ms")
		rt.Equal(b, w.stop().Counts, map[shadow.Outcome]int{shadow.Confirmed: 70})
	}
}
