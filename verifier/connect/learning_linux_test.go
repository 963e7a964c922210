package connect

import (
	"fmt"
	"testing"
	"time"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/learn"
)

// BenchmarkLearn times all that follows a demonstrated save: reading its changes, sampling the history and
// explaining the cells. The application goes on writing meanwhile.
func BenchmarkLearn(b *testing.B) {
	for _, d := range dialects {
		rows := d.sizes[len(d.sizes)-1]
		b.Run(fmt.Sprintf("%s/%d", d.name, rows), func(b *testing.B) {
			db := d.open(b)
			d.fill(b, db, rows)
			reader, err := Open(b.Context(), db.URL)
			rt.Must(b, err)
			defer reader.Close()
			tracker, err := learn.Track(b.Context(), reader)
			rt.Must(b, err)
			defer tracker.Close()
			_, err = tracker.Mark(b.Context())
			rt.Must(b, err)
			db.Run(b, `INSERT INTO t0 (code, name, note, owner, amount, weight)
				VALUES ('N-1', 'Alder Boats', 'Call first', 42, 12.5, 3.25); UPDATE t1 SET amount = amount + 12.5 WHERE id = 42`)

			timed := func(unit string, stage func()) {
				start := time.Now()
				stage()
				b.ReportMetric(time.Since(start).Seconds()*1000, unit)
			}
			timed("changes-ms", func() { _, err = tracker.Mark(b.Context()) })
			rt.Must(b, err)
			rt.Must(b, tracker.End(b.Context()))
			slowestWrite := keepWriting(b, db)
			var capture *learn.Capture
			timed(
				"history-ms",
				func() { capture, err = tracker.Finish(b.Context(), "N-1", "Alder Boats", "Call first", "12.5") },
			)
			rt.Must(b, err)
			b.ReportMetric(slowestWrite().Seconds()*1000, "slowest-write-ms")

			shown := learn.Demonstration{Params: []learn.Param{
				{Name: "code", Value: rt.Text("N-1")},
				{Name: "name", Value: rt.Text("Alder Boats")},
				{Name: "note", Value: rt.Text("Call first")},
				{Name: "amount", Value: rt.Text("12.5")},
			}}
			var saves []learn.Save
			timed("explaining-ms", func() { saves, err = learn.Learn(capture, shown) })
			rt.Must(b, err)
			if len(saves) != 1 || len(saves[0].Contract.Effects) != 2 || saves[0].Contract.Placeholder() {
				b.Fatalf("learned %+v", saves)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// keepWriting changes a row again and again. The result ends that, and gives the time of the slowest write.
func keepWriting(b *testing.B, db *dbrig.DB) func() time.Duration {
	stop := make(chan struct{})
	result := make(chan time.Duration)
	go func() {
		var slowest time.Duration
		for {
			select {
			case <-stop:
				result <- slowest
				return
			case <-time.After(20 * time.Millisecond):
			}
			start := time.Now()
			if _, err := db.Exec("UPDATE t0 SET owner = owner + 1 WHERE id = 1"); err != nil {
				b.Error(err)
			}
			slowest = max(slowest, time.Since(start))
		}
	}()
	return func() time.Duration {
		close(stop)
		return <-result
	}
}
