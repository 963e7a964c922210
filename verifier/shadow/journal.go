package shadow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/verifier"
)

// journal keeps the records. Each change is a line appended to a file, and the reports follow behind,
// each replaced whole, so a kill leaves all three readable.
type journal struct {
	Options
	upstream string
	lock     *flock.Flock
	// orphans were pending when an earlier start ended.
	orphans         []Record
	changed, closed chan struct{}

	mu      sync.Mutex
	file    *os.File
	records []Record
}

func openJournal(upstream string, o Options) (_ *journal, err error) {
	j := &journal{
		Options:  o,
		upstream: upstream,
		lock:     flock.New(filepath.Join(o.Dir, ".lock")),
		changed:  make(chan struct{}, 1),
		closed:   make(chan struct{}),
		records:  []Record{},
	}
	if err := os.MkdirAll(o.Dir, 0o700); err != nil {
		return nil, err
	}
	if locked, err := j.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another shadow mode is writing to %s", o.Dir)
	}
	if j.file, err = os.OpenFile(filepath.Join(o.Dir, "writes.jsonl"), os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		if err = j.replay(); err == nil {
			err = j.publish()
		}
	}
	if err != nil {
		_ = errors.Join(j.file.Close(), j.lock.Close())
		return nil, err
	}
	go j.follow()
	return j, nil
}

// replay reads an earlier start's lines, and cuts off one that a crash left unfinished.
func (j *journal) replay() error {
	data, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	n := 0
	for line := range bytes.Lines(data) {
		var r Record
		n++
		if json.Unmarshal(line, &r) != nil || r.Number < 1 || r.Number > len(j.records)+1 {
			return fmt.Errorf("%s:%d: this is no line of a shadow journal; choose another folder", j.file.Name(), n)
		}
		j.put(r)
	}
	j.orphans = slices.DeleteFunc(slices.Clone(j.records), func(r Record) bool { return r.Outcome != Pending })
	_, err = j.file.Seek(int64(len(data)), io.SeekStart)
	return errors.Join(err, j.file.Truncate(int64(len(data))))
}

func (j *journal) put(r Record) {
	if r.Number > len(j.records) {
		j.records = append(j.records, r)
	}
	j.records[r.Number-1] = r
}

// save never fails, since a full disk must not stop the agent's requests.
func (j *journal) save(r Record) {
	j.put(r)
	if err := json.NewEncoder(j.file).Encode(r); err != nil {
		j.Notice("The journal cannot be written: " + err.Error())
	}
	select {
	case j.changed <- struct{}{}:
	default:
	}
}

func (j *journal) add(r Record) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	r.Number = len(j.records) + 1
	r.Outcome = Pending
	j.save(r)
	return r.Number
}

func (j *journal) update(number int, change func(*Record)) {
	j.mu.Lock()
	r := j.records[number-1]
	change(&r)
	r.Rows = nil
	r.Recheck = nil // They would only take up memory.
	j.save(r)
	j.mu.Unlock()
	j.Verdict(r)
}

var outcomes = map[verifier.Verdict]Outcome{
	verifier.Confirmed: Confirmed,
	verifier.Refuted:   Refuted,
	verifier.Uncertain: Uncertain,
}

func (j *journal) conclude(number, status int, result *verifier.Result) {
	j.update(number, func(r *Record) {
		r.Status = status
		r.Result = new(*result)
		r.Outcome = outcomes[result.Verdict]
		if result.SafeToRetry {
			r.Outcome = Refused
		}
	})
}

// unwatched notes traffic in which a write cannot be seen.
func (j *journal) unwatched(why string) {
	j.conclude(j.add(Record{At: time.Now(), Request: "(not read)"}), 0, unchecked(why))
}

func unchecked(why string) *verifier.Result {
	return &verifier.Result{
		Verdict: verifier.Uncertain,
		Reasons: []verifier.Reason{{Cause: verifier.Unchecked, Text: why}},
	}
}

func (j *journal) rechecked(results []*verifier.Rechecked) {
	numbers := map[string]int{}
	for _, r := range j.owed() {
		numbers[r.Receipt.CorrelationID] = r.Number
	}
	for _, result := range results {
		if number, owed := numbers[result.Receipt.CorrelationID]; owed && !result.Provisional {
			j.update(number, func(r *Record) {
				r.Result = new(*result.Result)
				if result.Verdict != verifier.Confirmed {
					r.Outcome = Reversed
				}
			})
		}
	}
}

func (j *journal) owed() (owed []Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range j.records {
		if r.Result != nil && r.Provisional {
			owed = append(owed, r)
		}
	}
	return owed
}

func (j *journal) nextRecheck() (due time.Time) {
	for _, r := range j.owed() {
		if due.IsZero() || r.Receipt.RecheckDueAt.Before(due) {
			due = r.Receipt.RecheckDueAt
		}
	}
	return due
}

func (j *journal) report() *Report {
	j.mu.Lock()
	records := slices.Clone(j.records)
	j.mu.Unlock()
	return newReport(j.upstream, records)
}

func (j *journal) publish() error {
	report := j.report()
	data, err := json.MarshalIndent(report, "", " ")
	var page bytes.Buffer
	if err = errors.Join(err, j.HTML(&page, report)); err != nil {
		return err
	}
	return errors.Join(
		atomicfile.Write(filepath.Join(j.Dir, "report.json"), data, 0o600),
		atomicfile.Write(filepath.Join(j.Dir, "report.html"), page.Bytes(), 0o600),
	)
}

// follow rewrites the reports after changes, resting so that this takes at most a tenth of the time.
func (j *journal) follow() {
	for {
		select {
		case <-j.changed:
		case j.closed <- struct{}{}:
			return
		}
		start := time.Now()
		if err := j.publish(); err != nil {
			j.Notice("The reports cannot be written: " + err.Error())
		}
		select {
		case <-time.After(max(9*time.Since(start), lookEvery)):
		case j.closed <- struct{}{}:
			return
		}
	}
}

func (j *journal) close() error {
	<-j.closed
	return errors.Join(j.publish(), j.file.Sync(), j.file.Close(), j.lock.Close())
}
