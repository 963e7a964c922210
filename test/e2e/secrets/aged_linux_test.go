package secrets

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// age makes all in the state folder so many days older.
func age(tr *trail, days int) {
	t := tr.t
	db, err := sql.Open("sqlite", filepath.Join(tr.State, "state.db")+"?_pragma=secure_delete(1)")
	rig.Check(t, err)
	defer db.Close()
	by := time.Duration(days) * 24 * time.Hour
	_, err = db.Exec(
		"UPDATE runs SET started = started - $1; UPDATE proposals SET created = created - $1",
		by.Microseconds(),
	)
	rig.Check(t, err)
	folders, _ := filepath.Glob(filepath.Join(tr.State, "runs", "*"))
	for _, folder := range folders {
		day, err := time.Parse("20060102", filepath.Base(folder))
		rig.Check(t, err)
		rig.Check(t, os.Rename(folder, filepath.Join(filepath.Dir(folder), day.Add(-by).Format("20060102"))))
	}
	rig.Check(t, filepath.Walk(tr.State, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, time.Time{}, info.ModTime().Add(-by))
	}))
}

// keeping lists the state's files that hold a word.
func keeping(tr *trail, word string) (paths []string) {
	eachFile(tr.t, tr.State, func(path string, data []byte) {
		// The store may part a text between two of its pages.
		if holds(data, []string{word[:len(word)/2], word[len(word)/2:]}, layers) != "" {
			paths = append(paths, path)
		}
	})
	return paths
}

func TestARecordsDataGoesWithAgeAndItsWriteIsRemembered(t *testing.T) {
	t.Parallel()
	const entered, stopped, shown = "Zebulon has diabetes", "Quentin has asthma", "Rest and fluids"
	tr := follow(t, user.NewNurse(t, dbrig.SQLite(t)))
	tr.record()
	tr.ListCodes()
	enter := func(reason string, flags ...string) *user.Result {
		return tr.Run("visit", user.VisitParams(user.Visit).With("reason", reason), flags...)
	}
	enter(entered, "--key", "first").Want(replay.Verified)
	tr.Clinic.Restart("--change", "relabel-button")
	stop := enter(stopped).Want(replay.Halted)
	tr.Clinic.Restart()

	for _, step := range []struct {
		days                    int
		entered, stopped, shown bool
		warns                   bool
	}{
		{days: 29, entered: true, stopped: true, shown: true},
		{days: 3, stopped: true, shown: true},
		{days: 320, stopped: true, shown: true, warns: true},
		{days: 20, warns: true},
	} {
		age(tr, step.days)
		run := enter(fmt.Sprint("After ", step.days)).Want(replay.Verified)
		for word, want := range map[string]bool{entered: step.entered, stopped: step.stopped, shown: step.shown} {
			if files := keeping(tr, word); (files != nil) != want {
				t.Errorf("after %d days more, %q is in %q", step.days, word, files)
			}
		}
		if strings.Contains(run.Stderr, "is kept only until") != step.warns {
			t.Errorf("after %d days more, the run said %q", step.days, run.Stderr)
		}
	}

	if again := enter(entered, "--key", "first").Want(replay.Verified); !again.AlreadyDone {
		t.Error("the first write was made again")
	}
	tr.do(0, nil, "report", stop.ID)
	tr.do(0, nil, "repair", "show", stop.Repair)
	tr.Approve(stop)
}
