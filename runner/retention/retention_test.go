package retention

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var today = time.Date(2028, 3, 1, 12, 0, 0, 0, time.Local)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func makeAged(t *testing.T, dir string, days int) string {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o700))
	then := today.AddDate(0, 0, -days)
	must(t, os.Chtimes(dir, then, then))
	return dir
}

func cutoffs(t *testing.T, days string) Cutoffs {
	t.Helper()
	t.Setenv(DaysVariable, days)
	c, err := At(today)
	must(t, err)
	return c
}

func TestSweepRemovesWhatHasExpiredAndNothingElse(t *testing.T) {
	for setting, lastDay := range map[string]struct{ run, recording int }{
		"": {30, 365}, "2": {2, 365}, "400": {400, 400},
	} {
		home := t.TempDir()
		run := func(days int) string { return makeAged(t, RunFolder(home, "r", today.AddDate(0, 0, -days)), 0) }
		stays := map[string]bool{
			run(lastDay.run):     true,
			run(lastDay.run + 1): false,
			makeAged(t, RecordingFolder(home, "a"), lastDay.recording):   true,
			makeAged(t, RecordingFolder(home, "b"), lastDay.recording+1): false,
			makeAged(t, DemoFolder(home, "a"), lastDay.run+1):            false,
			makeAged(t, filepath.Join(home, "policies", "a"), 1000):      true,
		}
		must(t, cutoffs(t, setting).Sweep(home))
		for dir, want := range stays {
			if _, err := os.Stat(dir); (err == nil) != want {
				t.Errorf("keeping %q days, %s stays: %v", setting, dir, err == nil)
			}
		}
	}
}

func TestABadNumberOfDaysIsRefused(t *testing.T) {
	for _, days := range []string{"0", "-1", "30d", "1e3", "99999999999"} {
		t.Setenv(DaysVariable, days)
		if _, err := At(today); err == nil || !strings.Contains(err.Error(), DaysVariable) {
			t.Errorf("%s: %v", days, err)
		}
	}
}

func TestOnlyABundlesLatestRecordingIsSaidToExpire(t *testing.T) {
	home := t.TempDir()
	recording := func(id, bundle string, days int) string {
		dir := makeAged(t, RecordingFolder(home, id), 0)
		must(t, Renew(home, dir, bundle))
		return makeAged(t, dir, days)
	}
	recording("a", "/visit", 360)
	latest := recording("b", "/visit", 355)
	recording("c", "/invoice", 360)
	recording("d", "/invoice", 334)
	recording("never compiled", "", 360)
	ofEarlierRelease := makeAged(t, RecordingFolder(home, "e"), 364)
	for bundle, want := range map[string][]Expiry{
		"/visit":   {{latest, today.AddDate(0, 0, 10)}},
		"/invoice": nil,
		"/other":   {{ofEarlierRelease, today.AddDate(0, 0, 1)}},
	} {
		if diff := cmp.Diff(want, Expiring(cutoffs(t, ""), home, bundle, today)); diff != "" {
			t.Error(bundle, diff)
		}
	}
}

func TestRenewLeavesTheUsersOwnRecordingAlone(t *testing.T) {
	home := t.TempDir()
	makeAged(t, RecordingFolder(home, "a"), 0)
	copied := makeAged(t, filepath.Join(t.TempDir(), "a"), 0)
	must(t, Renew(home, copied, "/visit"))
	if entries, _ := os.ReadDir(copied); len(entries) > 0 {
		t.Errorf("it now holds %v", entries)
	}
}
