package scale

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// BenchmarkQueueVerbs times whole commands, with the state in PostgreSQL.
func BenchmarkQueueVerbs(b *testing.B) {
	databases, batches := map[*office]*dbrig.DB{}, 0
	offices := both(func(s size) *office {
		db := dbrig.Postgres(b)
		o := newOffice(b, s, db.URL)
		databases[o] = db
		return o
	})
	add := func(o *office, list string) time.Duration {
		batches++
		return o.do("queue", "add", "visit", "--rows", list, "--batch", fmt.Sprint(batches))
	}
	comparePart(b, "queue add", offices, func(o *office) time.Duration {
		if batches >= len(offices) {
			databases[o].Run(b, "TRUNCATE items, river_job")
		}
		return add(o, "rows.csv")
	})
	plainly(b, offices, "queue status", "report END", "repair list")
	comparePart(b, "queue pull", offices, func(o *office) time.Duration {
		return o.do("queue", "pull", filepath.Join(b.TempDir(), "visit"))
	})
	comparePart(b, "worker until its first item is done", offices, func(o *office) time.Duration {
		start := time.Now()
		worker := o.StartCommand(o.Command("worker"))
		o.AwaitLine(worker, `"state":"done"`)
		took := time.Since(start)
		rig.Check(b, worker.Signal(syscall.SIGINT))
		if worker.ExitCode() != 0 {
			b.Fatal(worker.Output())
		}
		return took
	})
}
