//go:build race

package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// raced says that the tests run under the race detector, and so must the programs that they build.
const raced = true

// raceLog begins the name of each file in which a child reports a race. An exit code would not do,
// since tests kill their children and expect many codes.
var raceLog = filepath.Join(os.TempDir(), fmt.Sprint("reprise-race-", os.Getpid()))

func init() {
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+raceLog); err != nil {
		panic(err)
	}
}

// watchRaces fails the test if a child has reported a race by its end. Among parallel tests, that may be another's child.
func watchRaces(t testing.TB) {
	t.Cleanup(func() {
		logs, _ := filepath.Glob(raceLog + ".*") // The pattern is well formed.
		for _, log := range logs {
			if report, err := os.ReadFile(log); err == nil && os.Remove(log) == nil {
				t.Errorf("a program that the tests ran has a data race:\n%s", report)
			}
		}
	})
}
