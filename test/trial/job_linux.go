package trial

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/test/rig"
)

// Job is work that one demonstration cannot show: it has several cases, or several applications.
type Job struct {
	Name string
	// App sets up all of the job's applications. Its database is the one that Query reads.
	App      App
	Showings []Showing
	// List is a table of the rows to enter, as in [Task]. A blank cell leaves its field as it is.
	List string
	// Fresh gives a row that no other has, and that takes the job's last case.
	Fresh func(s *Session, number int) Values
	// Read gives the records with the list's columns.
	Read func(*Session) []Values
	// Traces gives all that any save leaves behind, also one that changes no field.
	Traces func(*Session) string
	// Outputs gives what the results should have for a row that was entered.
	Outputs func(*Session, Values) Values
	// Tidy, if set, is what a clerk does after a kill or a stop, in place of starting the application again.
	Tidy func(*Session, Values)
	// Change words a field of the last case otherwise, as a new release would.
	Change func(*Session)
}

// Showing is one demonstration of a job.
type Showing struct {
	// Flags are those of `reprise record`, apart from --param, which each of Named gets.
	Flags func(*Session) []string
	Named Values
	Show  func(*Person, Values)
}

// jobAttempt is one job on its way through the trial.
type jobAttempt struct {
	*attempt
	job Job
	// fixed are the flags for the parameters that are the same in each run.
	fixed []string
	fresh int
}

// TryJob shows a job to the product and runs it, with no file edited and no question answered. It gives a score for
// the list, for its copy, for kills and for a repair.
func TryJob(t testing.TB, job Job, folder string) []Score {
	columns, rows, err := parseTable(job.List)
	rig.Check(t, err)
	j := &jobAttempt{attempt: newAttempt(t, job.App, Task{Read: job.Read}, folder), job: job}
	j.columns = columns
	stages := []struct {
		name string
		do   func()
	}{
		{"list", func() { j.runList("list", rows) }},
		{"copy", func() { j.runCopy(rows) }},
		{"kills", j.killAtEachStep},
		{"repair", j.repair},
	}
	j.score.Task = job.Name
	if !j.show() {
		return []Score{j.score}
	}
	var scores []Score
	for _, stage := range stages {
		j.score = Score{Task: job.Name + " " + stage.name}
		stage.do()
		scores = append(scores, j.score)
	}
	return scores
}

// show reports whether each demonstration went into the bundle.
func (j *jobAttempt) show() bool {
	for n, showing := range j.job.Showings {
		args := slices.Concat(
			[]string{"record", bundleName},
			showing.Flags(j.Session),
			paramFlags(j.withPaths(showing.Named)),
		)
		recorder := j.start(fmt.Sprint("record-", n+1), args)
		if recorder.awaitListening() {
			showing.Show(j.person, j.withPaths(showing.Named))
			j.person.Consider()
			j.person.picture("shown")
		}
		recorder.interrupt()
		if recorder.ExitCode() != 0 {
			j.score.fail("no bundle: " + recorder.complaint())
			return false
		}
	}
	j.user.Env = append(j.user.Env, "REPRISE_SECRET_PASSWORD="+Password)
	j.fixed = append(paramFlags(j.app.Fixed), j.Databases...)
	return true
}

// wanted gives the records that some rows stand for: a blank cell keeps what is stored.
func (j *jobAttempt) wanted(before contents, rows []Values) (records []Values) {
	for _, row := range rows {
		record := maps.Clone(row)
		for _, stored := range before.records[row[j.columns[0]]] {
			for column, value := range stored {
				record[column] = cmp.Or(record[column], value)
			}
		}
		records = append(records, record)
	}
	return records
}

// judgeRows scores what became of some rows. A record that was right before is right without a write.
func (j *jobAttempt) judgeRows(name string, before contents, rows []Values, results []result) {
	records := j.wanted(before, rows)
	v := judge(before, j.read(), j.columns[0], records)
	for i, record := range records {
		stored := before.records[record[j.columns[0]]]
		if v.writes[i] == notWritten && results[i].Outcome == verified && len(stored) == 1 &&
			maps.Equal(stored[0], record) {
			v.writes[i] = rightWrite
		}
		if j.job.Outputs == nil || results[i].Outcome != verified {
			continue
		}
		for name, want := range j.job.Outputs(j.Session, record) {
			if got := results[i].Outputs[name]; got != want {
				j.score.FalseOutcomes++
				j.score.fail(fmt.Sprintf("the results have %s = %q, and not %q", name, got, want))
			}
		}
	}
	j.score.Items += len(rows)
	j.score.add(results, v, verified)
	j.person.picture(name)
	if len(v.faults) > 0 {
		j.user.Write(name+".wrong.txt", strings.Join(v.faults, "\n")+"\n")
	}
}

func (j *jobAttempt) runList(name string, rows []Values, flags ...string) {
	var sheet strings.Builder
	table := [][]string{j.columns}
	var numbers []int
	for _, row := range rows {
		var cells []string
		for _, column := range j.columns {
			cells = append(cells, j.withPaths(row)[column])
		}
		table = append(table, cells)
		numbers = append(numbers, len(table))
	}
	rig.Check(j.T, csv.NewWriter(&sheet).WriteAll(table))
	j.user.Write(name+".csv", sheet.String())
	before := j.read()
	j.judgeRows(
		name,
		before,
		rows,
		j.runOnce(name, slices.Concat(j.fixed, flags, []string{"--rows", name + ".csv"}), numbers),
	)
}

// runCopy enters the list once more under another name, which must send no save. A job that only adds records has
// no such stage, and enters the same list again instead.
func (j *jobAttempt) runCopy(rows []Values) {
	traces := j.job.Traces(j.Session)
	if j.job.Outputs == nil {
		j.runList("copy", rows, "--again")
	} else {
		j.runList("list", rows)
	}
	if j.job.Traces(j.Session) != traces {
		j.score.WrongWrites++
		j.score.fail("something was saved")
	}
}

func (j *jobAttempt) freshRow() (row Values, flags []string) {
	j.fresh++
	row = j.job.Fresh(j.Session, j.fresh)
	return row, append(paramFlags(j.withPaths(row)), j.fixed...)
}

var progressLine = regexp.MustCompile(`(?m)^ +\d+/\d+ +\d+ ms `)

// killAtEachStep kills a run as each of its steps ends, and runs the item again. A kill between a save and its
// verdict may leave the write held for a person.
func (j *jobAttempt) killAtEachStep() {
	for steps := 1; ; steps++ {
		name := fmt.Sprint("kill-", steps)
		row, flags := j.freshRow()
		before := j.read()
		run := j.start(name, append([]string{"run", bundleName}, flags...))
		for !run.ended() && len(progressLine.FindAllString(run.read(stderrSuffix), -1)) < steps {
			time.Sleep(time.Millisecond)
		}
		if run.ended() {
			return
		}
		_ = run.Signal(syscall.SIGKILL) // It may have ended just now.
		<-run.Done()
		j.person.Consider() // A save that was on its way arrives.
		j.tidy(row)
		results := j.runOnce(name+"-again", flags, []int{0})
		held := results[0].Outcome == reconcile &&
			strings.Contains(results[0].Reason, "is held, so nothing was entered")
		if held && len(j.read().records[row[j.columns[0]]]) <= 1 {
			j.score.Items++
			j.score.Held++
			j.open()
			continue
		}
		j.judgeRows(name, before, []Values{row}, results)
	}
}

func (j *jobAttempt) tidy(row Values) {
	if j.job.Tidy != nil {
		j.job.Tidy(j.Session, row)
	} else {
		j.open()
	}
}

// repair changes the application, approves the fix that the run proposes, and goes on with that run.
func (j *jobAttempt) repair() {
	j.job.Change(j.Session)
	j.open()
	row, flags := j.freshRow()
	before := j.read()
	stop := j.runOnce("changed", flags, []int{0})[0]
	if stop.Repair == "" {
		j.score.fail(fmt.Sprintf("no fix was proposed: %s: %s", stop.Outcome, stop.Reason))
		return
	}
	j.user.Terminal(100, 50, "repair", "approve", stop.Repair).Await("[y/N]").Press("y", "Enter").Await("exit 0")
	j.tidy(row)
	run := j.start("resumed", append([]string{"run", "--json", "--resume", stop.ID}, j.Databases...))
	run.finish(commandLimit)
	j.judgeRows("resumed", before, []Values{row}, run.results([]int{0}))
}
