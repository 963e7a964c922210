package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
)

// A sequel is what happens to a list after it has been entered.
type sequel string

const (
	// renamed is the same rows in another file.
	renamed sequel = "renamed"
	// edited is the same file in another order, with one row more.
	edited sequel = "edited"
	// reused is the same file next month: one row stays and is due again, and one is new.
	reused sequel = "reused"
)

var (
	sequels       = []sequel{renamed, edited, reused}
	batchInAdvice = regexp.MustCompile(`--batch "([^"]+)"`)
)

// continueList runs a finished round's sequel. The operator knows which list a file is, and says so only when asked.
func continueList(d *desk, r round) (f figures, story string) {
	file := listFile
	visits := slices.Clone(r.visits)
	due := map[judge.Visit]int{r.extra: 1}
	switch r.sequel {
	case renamed:
		file = fmt.Sprintf("list (%d).jsonl", r.number)
		due[r.extra] = 0
		defer func() { rig.Check(d.t, os.Remove(filepath.Join(d.Dir, file))) }()
	case edited:
		slices.Reverse(visits)
		visits = slices.Insert(visits, 1, r.extra)
	case reused:
		visits = []judge.Visit{visits[0], r.extra}
		due[visits[0]] = 1
	}
	before := len(d.findings().Visits)
	command := d.listCommand(file, visits)
	p := d.run(command, len(visits), trouble{})
	story = fmt.Sprintf("%s: %v", r.sequel, p)
	f = figures{"lists " + string(r.sequel): 1}
	if batch := batchInAdvice.FindStringSubmatch(p.answers[0].Reason); batch != nil {
		f[questions]++
		answer := []string{"--batch", batch[1]}
		if r.sequel == reused {
			answer = []string{"--again"}
		}
		p = d.run(slices.Concat(command, answer), len(visits), trouble{})
		story += p.String()
	}
	f.add(p.count(make([]bool, len(visits))))
	if p.code != 0 {
		d.killApp()
		p = d.run(command, len(visits), trouble{})
		story += p.String()
	}
	found := d.findings()
	for _, v := range found.Visits[before:] {
		due[v]--
	}
	for _, left := range due {
		f[doubles] += max(-left, 0)
		f[dropped] += max(left, 0)
	}
	d.tally.Corrected("", found)
	return f, story
}
