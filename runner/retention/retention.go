package retention

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// DaysVariable holds how many days a record's data is kept.
const DaysVariable = "REPRISE_KEEP_DAYS"

const (
	defaultDays = 30
	neededDays  = 365
	mostDays    = 36500
	dayFormat   = "20060102"
)

// Cutoffs are the times before which things have expired.
type Cutoffs struct {
	// Data is for what only shows what happened, and Needed for what a person may yet act on.
	Data, Needed time.Time
}

// At gives the cutoffs that hold at some time.
func At(now time.Time) (Cutoffs, error) {
	days := defaultDays
	if text := os.Getenv(DaysVariable); text != "" {
		var err error
		days, err = strconv.Atoi(text)
		if err != nil || days < 1 || days > mostDays {
			return Cutoffs{}, fmt.Errorf("%s is %q, and must be a number from 1 to %d", DaysVariable, text, mostDays)
		}
	}
	return Cutoffs{Data: now.AddDate(0, 0, -days), Needed: now.AddDate(0, 0, -max(days, neededDays))}, nil
}

// RunFolder is where a run's files go. Each day has a folder, so that expiry lists days and not runs.
func RunFolder(home, id string, now time.Time) string {
	return filepath.Join(runsFolder(home), now.Format(dayFormat), id)
}

func runsFolder(home string) string { return filepath.Join(home, "runs") }

// DemoFolder is where one showing of the demo keeps its files.
func DemoFolder(home, id string) string { return filepath.Join(home, "demo", id) }

// Sweep removes the files of a state folder that have expired.
func (c Cutoffs) Sweep(home string) error {
	return errors.Join(
		removeBefore(runsFolder(home), c.Data, endOfDay),
		removeBefore(DemoFolder(home, ""), c.Data, lastChange),
		removeBefore(RecordingFolder(home, ""), c.Needed, lastChange),
	)
}

// removeBefore removes each entry of a folder whose time is known and before the cutoff.
func removeBefore(dir string, cutoff time.Time, timeOf func(fs.DirEntry) (time.Time, bool)) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if at, known := timeOf(entry); known && at.Before(cutoff) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func endOfDay(entry fs.DirEntry) (time.Time, bool) {
	day, err := time.ParseInLocation(dayFormat, entry.Name(), time.Local)
	return day.AddDate(0, 0, 1), err == nil
}

func lastChange(entry fs.DirEntry) (time.Time, bool) {
	info, err := entry.Info()
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}
