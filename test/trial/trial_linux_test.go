package trial

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig"
)

var apps = []App{kraft, kmymoney, base, calc, calibre, gramps, django, redmine, wordpress, expenses}

// debianPython sees Debian's Python packages, which another python3 on the PATH may not.
const debianPython = "/usr/bin/python3"

var (
	taskPattern = flag.String("tasks", "", "try only the tasks whose names match this regular expression")
	evidence    = flag.String("evidence", "../../bin/trial", "the folder for each task's pictures and output")
)

// BenchmarkFirstTry is `make trial`. It fails for a fault of the trial, and never for a task that the product fails.
func BenchmarkFirstTry(b *testing.B) {
	wanted, err := regexp.Compile(*taskPattern)
	rig.Check(b, err)
	root, err := filepath.Abs(*evidence)
	rig.Check(b, err)
	began := time.Now()
	var scores []Score
	var broken []string
	for _, app := range apps {
		for _, task := range app.Tasks {
			if !wanted.MatchString(task.Name) {
				continue
			}
			var score Score
			if b.Run(task.Name, func(b *testing.B) { score = Try(b, app, task, filepath.Join(root, task.Name)) }) {
				scores = append(scores, score)
			} else {
				broken = append(broken, task.Name)
			}
		}
	}
	fmt.Printf("\n%s\nThat took %v. Each task's pictures and output are in %s.\n",
		Table(scores), time.Since(began).Round(time.Second), root)
	if len(broken) > 0 {
		b.Fatalf("the trial itself failed in %v, which are not scored", broken)
	}
	if len(scores) == 0 {
		b.Fatalf("no task matches %q", wanted)
	}
}
