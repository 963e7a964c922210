package shadow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// A journal lists the writes, each with a copy of its verdict for the reports. Each change is a line appended to
// writes.jsonl.
//
// The ledger is the authority on verdicts and on what is owed. But an entry there waits for the disk, which
// would delay each write on its way upstream. A line in the journal does not.
type journal struct {
	lock *flock.Flock
	// notice is told when a line cannot be written.
	notice func(string)
	// changed has a token after any change.
	changed chan struct{}

	mu      sync.Mutex
	file    *os.File
	records []Record
}

// openJournal locks a folder, and reads what an earlier start left in it.
func openJournal(dir string, notice func(string)) (*journal, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another shadow mode is writing to %s", dir)
	}
	file, err := os.OpenFile(filepath.Join(dir, "writes.jsonl"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		lock.Close()
		return nil, err
	}
	j := &journal{lock: lock, notice: notice, changed: make(chan struct{}, 1), file: file}
	if err := j.read(); err != nil {
		_ = j.close() // Nothing was written.
		return nil, err
	}
	return j, nil
}

// read takes in the file's lines, and cuts off one that a crash left unfinished.
func (j *journal) read() error {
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
		j.remember(r)
	}
	_, err = j.file.Seek(int64(len(data)), io.SeekStart)
	return errors.Join(err, j.file.Truncate(int64(len(data))))
}

func (j *journal) close() error { return errors.Join(j.file.Sync(), j.file.Close(), j.lock.Close()) }

// add gives a new record its number.
func (j *journal) add(r Record) Record {
	j.mu.Lock()
	defer j.mu.Unlock()
	r.Number = len(j.records) + 1
	j.save(r)
	return r
}

func (j *journal) replace(r Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.save(r)
}

// save never fails, since a full disk must not stop the agent's requests.
func (j *journal) save(r Record) {
	j.remember(r)
	if err := json.NewEncoder(j.file).Encode(r); err != nil {
		j.notice("The journal cannot be written: " + err.Error())
	}
	signal(j.changed)
}

func (j *journal) remember(r Record) {
	if r.Number > len(j.records) {
		j.records = append(j.records, r)
	}
	j.records[r.Number-1] = r
}

func (j *journal) all() []Record {
	j.mu.Lock()
	defer j.mu.Unlock()
	return append([]Record{}, j.records...)
}

func (j *journal) where(wanted func(Record) bool) (found []Record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range j.records {
		if wanted(r) {
			found = append(found, r)
		}
	}
	return found
}

// signal leaves a token in a channel, unless one is there.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
