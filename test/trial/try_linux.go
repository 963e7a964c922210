package trial

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/user"
)

const (
	singleRuns = 3
	listItems  = 5
	// refusedAt is how many of the list's items come before one that the application refuses.
	refusedAt = 2

	// commandLimit bounds a command of the product, and listLimit a list. Both are above its own longest wait.
	commandLimit = time.Minute
	listLimit    = 2 * time.Minute
	// writeLag is how long a save may take to reach the data after a run that did not check it.
	writeLag = 10 * time.Second

	bundleName  = "bundle"
	exitRefused = 2
)

// Pass says how much the person helps the product.
type Pass int

const (
	// FirstTry answers nothing.
	FirstTry Pass = iota
	// Answering answers the product's questions, and accepts the excuse that it offers for a right write.
	Answering
)

// attempt is one task on its way through the trial.
type attempt struct {
	*Session
	app     App
	task    Task
	pass    Pass
	columns []string
	user    *user.User
	score   Score
}

// Try shows a task to the product once, runs it with other values and scores what was written. The folder gets the
// pictures, the bundle and all that the product printed. A fault of the trial itself fails t, and gives no score.
func Try(t testing.TB, app App, task Task, pass Pass, folder string) Score {
	columns, records, err := parseTable(task.Values)
	rig.Check(t, err)
	if len(records) != 1+singleRuns+listItems {
		t.Fatalf("the task has %d sets of values, and needs %d", len(records), 1+singleRuns+listItems)
	}
	a := newAttempt(t, app, task, folder)
	a.pass = pass
	a.columns = columns
	a.score = Score{Task: task.Name, Items: singleRuns + listItems}
	bundle, ok := a.record(records[0])
	if !ok {
		return a.score
	}
	a.score.Asks = len(bundle.Questions) > 0
	if pass == Answering {
		bundle = a.answer(bundle)
	}
	b := a.bind(bundle, records[0])
	for i, record := range records[1 : 1+singleRuns] {
		flags, err := b.flags(a.withPaths(record))
		rig.Check(t, err)
		a.runSingle(fmt.Sprint("run-", i+1), flags, record)
	}
	a.runList(b, records[1+singleRuns:])
	return a.score
}

// newAttempt sets the application up.
func newAttempt(t testing.TB, app App, task Task, folder string) *attempt {
	rig.Check(t, os.RemoveAll(folder))
	rig.Check(t, os.MkdirAll(folder, 0o700))
	rig.Reprise(t) // builds it before any wait is counted
	a := &attempt{Session: &Session{Desktop: rig.NewDesktop(t), T: t}, app: app, task: task}
	a.setUp(folder)
	return a
}

func (a *attempt) setUp(folder string) {
	a.person = newPerson(a.Session, folder)
	a.app.Prepare(a.Session)
	a.user = user.New(a.T, a.Desktop)
	a.user.Dir = folder
	a.user.State = filepath.Join(folder, "state")
	a.user.Env = []string{"REPRISE_DB=" + a.DBURL, "REPRISE_HEADLESS="}
	if a.URL != "" {
		a.person.Page = &Page{person: a.person, port: rig.FreePort(a.T)}
		a.user.Env = append(a.user.Env, "REPRISE_BROWSER="+a.browser())
	}
	a.open()
}

// browser gives a Chromium that reaches only this machine, and that lets the person read its pages.
func (a *attempt) browser() string {
	return chromium.Program(a.T, "--start-maximized", fmt.Sprint("--remote-debugging-port=", a.person.Page.port))
}

func (a *attempt) open() {
	if a.app.Open != nil {
		a.app.Open(a.Session, a.person)
	}
}

// record has the person show the task, and gives the bundle if the product made one.
func (a *attempt) record(shown Values) (bundle summary, ok bool) {
	args := []string{"record", bundleName, "--json", "--window", a.app.Window}
	if a.URL != "" {
		args = []string{"record", bundleName, "--json", "--backend", "browser", "--url", a.URL + a.task.Path}
	}
	recorder := a.start("record", append(args, paramFlags(a.named(shown))...))
	listening := recorder.awaitListening()
	if !listening {
		recorder.interrupt()
		a.openOwnBrowser()
	}
	a.demonstrate(shown)
	recorder.interrupt()

	switch {
	case !listening:
		a.score.fail("cannot record: " + recorder.complaint())
	case recorder.ExitCode() != 0:
		a.score.fail("no bundle: " + recorder.complaint())
	default:
		rig.Check(a.T, json.Unmarshal([]byte(recorder.read(stdoutSuffix)), &bundle))
		return bundle, true
	}
	return bundle, false
}

// openOwnBrowser stands in for the browser of a recorder that did not start.
func (a *attempt) openOwnBrowser() {
	if a.URL == "" {
		return
	}
	flags := []string{
		"--user-data-dir=" + a.Path("browser"),
		"--no-first-run",
		"--disable-background-networking",
		"--disable-component-update",
		"--disable-sync",
		"--password-store=basic",
		"--enable-automation", // no offer to save the password
		"--test-type",         // no bar about these flags
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	a.Start(a.browser(), append(flags, a.URL+a.task.Path)...)
}

// demonstrate fails the trial unless the person writes exactly the record.
func (a *attempt) demonstrate(shown Values) {
	before := a.read()
	values := a.withPaths(shown)
	maps.Copy(values, a.app.Fixed)
	a.task.Show(a.person, values)
	v := a.awaitWrites(before, []Values{shown}, patience)
	a.person.Consider()
	a.person.picture("shown")
	if !v.allRight() {
		a.T.Fatalf("the demonstration did not write just %q\n%s", shown, strings.Join(v.faults, "\n"))
	}
}

func (a *attempt) named(shown Values) Values {
	params := Values{}
	for _, column := range a.task.Named {
		params[column] = shown[column]
	}
	return params
}

// withPaths gives a record with the full path of each file that it names.
func (a *attempt) withPaths(record Values) Values {
	full := maps.Clone(record)
	for column, value := range record {
		if name, isFile := strings.CutPrefix(value, homePrefix); isFile {
			full[column] = a.Path(name)
		}
	}
	return full
}

// answer answers each of the bundle's questions once, and gives the bundle as it is then.
func (a *attempt) answer(bundle summary) summary {
	var asked []string
	var transcript strings.Builder
	for {
		next := slices.IndexFunc(bundle.Questions, func(q question) bool { return !slices.Contains(asked, q.ID) })
		if next < 0 {
			a.user.Write("answers.txt", transcript.String())
			return bundle
		}
		q := bundle.Questions[next]
		asked = append(asked, q.ID)
		number, err := q.pick(a.task.Answers)
		if err != nil {
			a.score.fail(err.Error())
			continue
		}
		fmt.Fprintf(&transcript, "%s\n  %s\n", q.Text, q.Answers[number-1])
		out := a.user.Reprise("edit", bundleName, "--json", "--answer", fmt.Sprint(q.ID, "=", number))
		if out.Code != 0 {
			a.score.fail("an answer was refused: " + out.Stderr)
			continue
		}
		a.score.Answers++
		bundle = summary{Recording: bundle.Recording}
		rig.Check(a.T, json.Unmarshal([]byte(out.Stdout), &bundle))
	}
}

// bind finds the parameter that each demonstrated value became, and gives each secret the password.
func (a *attempt) bind(bundle summary, shown Values) binding {
	b := binding{columns: a.columns, lineColumns: a.task.Lines, names: Values{}, list: "lines", fixed: Values{}}
	values := a.withPaths(shown)
	if lines := shown.Lines(a.task.Lines...); len(lines) > 0 {
		maps.Copy(values, lines[0])
	}
	for _, column := range a.columns {
		if !slices.Contains(a.task.Named, column) {
			b.names[column] = a.paramFor(bundle, shown, values[column])
		}
	}
	for _, value := range a.app.Fixed {
		if name := a.paramFor(bundle, shown, value); name != "" {
			b.fixed[name] = value
		}
	}
	if lists := bundle.paramsOfType("list"); len(lists) > 0 {
		b.list = lists[0]
	}
	for _, name := range bundle.paramsOfType("secret") {
		a.user.Env = append(a.user.Env, "REPRISE_SECRET_"+strings.ToUpper(name)+"="+Password)
	}
	a.user.Write("names.txt", fmt.Sprintf("columns: %q\nfixed: %q\n", b.names, b.fixed))
	return b
}

// paramFor gives the bundle's parameter for a demonstrated value, or nothing.
func (a *attempt) paramFor(bundle summary, shown Values, value string) string {
	name := a.probe(bundle, shown, value)
	if _, err := strconv.Atoi(value); err == nil && name == "" {
		return a.probe(bundle, shown, value+".00") // as a field for money shows a whole number
	}
	return name
}

// probe compiles the recording again, aside, with one more value named, and gives the parameter that it replaces.
func (a *attempt) probe(bundle summary, shown Values, value string) string {
	params := a.named(shown)
	params[probeName] = value
	args := []string{"compile", bundle.Recording, "--json", "--force", "-o", a.Path("probe")}
	out := a.user.Reprise(append(args, paramFlags(params)...)...)
	if out.Code != 0 {
		return "" // The product does not know that the value was entered.
	}
	var probe summary
	rig.Check(a.T, json.Unmarshal([]byte(out.Stdout), &probe))
	return replacedParam(bundle, probe)
}

// runSingle runs one record, and spoils its save if that is verified.
func (a *attempt) runSingle(name string, flags []string, record Values) {
	watch := watchSave(a)
	results, leftOpen := a.run(name, flags, []Values{record}, []int{0})
	if watch != nil {
		if results[0].Outcome == verified {
			watch.mutate(a, name, results[0])
		}
		watch.close()
	}
	if leftOpen {
		a.open()
	}
}

func (a *attempt) runList(b binding, records []Values) {
	var given []Values
	for _, record := range records {
		given = append(given, a.withPaths(record))
	}
	bad := a.task.Refused
	if bad != nil {
		record := maps.Clone(given[0])
		maps.Copy(record, bad.Values)
		given = slices.Insert(given, refusedAt, record)
	}
	sheet, rows, err := b.sheet(given)
	rig.Check(a.T, err)
	a.user.Write("list.csv", sheet)
	flags := append(b.listFlags(), "--rows", "list.csv")
	if bad == nil {
		a.run("list", flags, records, rows)
		return
	}
	badRow := rows[refusedAt]
	a.run("list", flags, records, slices.Delete(rows, refusedAt, refusedAt+1))
	r := parseResults(a.user.Read("list"+stdoutSuffix), []int{badRow}, result{Outcome: noOutcome})[0]
	if r.Outcome != halted || !strings.Contains(r.Reason, bad.Says) {
		a.score.fail(fmt.Sprintf("the refused row is %s: %s", r.Outcome, r.Reason))
	}
}

// run runs and scores one command. It reports whether that may have left a form half filled.
func (a *attempt) run(name string, flags []string, records []Values, rows []int) (results []result, leftOpen bool) {
	before := a.read()
	results = a.runOnce(name, flags, rows)
	for again := 1; a.pass == Answering && a.acceptExcuses(results, a.awaitWrites(before, records, 0)); again++ {
		results = a.runOnce(fmt.Sprint(name, "-again-", again), flags, rows)
	}

	var lag time.Duration
	if slices.ContainsFunc(results, func(r result) bool { return r.Outcome == unverified }) {
		lag = writeLag
	}
	v := a.awaitWrites(before, records, lag)
	goal := verified
	if a.DBURL == "" {
		goal = unverified
	}
	a.score.add(results, v, goal)
	a.person.picture(name)
	if len(v.faults) > 0 {
		a.user.Write(name+".wrong.txt", strings.Join(v.faults, "\n")+"\n")
	}
	finished := results[0].Outcome.endedWell() && v.allRight()
	return results, !finished && results[0].Outcome != refused
}

func (a *attempt) runOnce(name string, flags []string, rows []int) []result {
	limit := commandLimit
	if len(rows) > 1 {
		limit = listLimit
	}
	command := a.start(name, append([]string{"run", bundleName, "--json"}, flags...))
	command.finish(limit)
	return command.results(rows)
}

// acceptExcuses accepts the narrowest excuse for each write that is right, and reports whether there was any.
func (a *attempt) acceptExcuses(results []result, v verdict) bool {
	accepted := a.score.Excuses
	for i, r := range results {
		if v.writes[i] != rightWrite || v.strays > 0 || !r.offersExcuse() {
			continue
		}
		if a.user.Reprise("verify", "ledger", "accept", r.Attempt, "--reason", "The record is right").Code == 0 {
			a.score.Excuses++
		}
	}
	return a.score.Excuses > accepted
}

// awaitWrites judges the data once the records are there, or when the time is over.
func (a *attempt) awaitWrites(before contents, records []Values, limit time.Duration) verdict {
	var v verdict
	within(limit, func() bool {
		v = judge(before, a.read(), a.columns[0], records)
		return v.allRight()
	})
	return v
}

func (a *attempt) read() contents {
	var records []Values
	if a.task.Read != nil {
		records = a.task.Read(a.Session)
	} else {
		records = a.Select(a.task.Query)
	}
	c := contents{records: map[string][]Values{}, untouched: map[string]string{}}
	for _, record := range records {
		id := record[a.columns[0]]
		c.records[id] = append(c.records[id], record)
	}
	for _, query := range a.task.Untouched {
		var rows []string
		for _, row := range a.Select(query) {
			rows = append(rows, fmt.Sprintf("%q", row))
		}
		slices.Sort(rows)
		c.untouched[query] = fmt.Sprint(rows)
	}
	return c
}

// start starts the product, with its command line and its output in files of the task's folder.
func (a *attempt) start(name string, args []string) *command {
	cmd := a.user.Command(args...)
	c := &command{t: a.T, path: filepath.Join(a.user.Dir, name)}
	a.user.Write(name+".command.txt", fmt.Sprintf("reprise %q\n", args))
	c.redirect(cmd)
	c.Process = a.StartCommand(cmd)
	return c
}

const (
	stdoutSuffix = ".json"
	stderrSuffix = ".txt"
)

// command is a running command of the product.
type command struct {
	*desktop.Process
	t testing.TB
	// path, with a suffix, names the file of each output stream.
	path string
}

func (c *command) redirect(cmd *exec.Cmd) {
	create := func(suffix string) *os.File {
		file, err := os.Create(c.path + suffix)
		rig.Check(c.t, err)
		c.t.Cleanup(func() { file.Close() })
		return file
	}
	cmd.Stdout = create(stdoutSuffix)
	cmd.Stderr = create(stderrSuffix)
}

func (c *command) read(suffix string) string {
	data, err := os.ReadFile(c.path + suffix)
	rig.Check(c.t, err)
	return string(data)
}

// results gives one for each of some rows.
func (c *command) results(rows []int) []result {
	fallback := result{Outcome: noOutcome, Reason: c.complaint()}
	if c.ExitCode() == exitRefused {
		fallback.Outcome = refused
	}
	return parseResults(c.read(stdoutSuffix), rows, fallback)
}

var listeningLine = regexp.MustCompile(`(?m)^Recording .*\n`)

// complaint is what the command said on standard error.
func (c *command) complaint() string {
	said := listeningLine.ReplaceAllString(c.read(stderrSuffix), "")
	return strings.TrimPrefix(strings.TrimSpace(said), "reprise: ")
}

func (c *command) ended() bool {
	select {
	case <-c.Done():
		return true
	default:
		return false
	}
}

// awaitListening reports whether a recorder got as far as asking for the task.
func (c *command) awaitListening() bool {
	listening := func() bool { return listeningLine.MatchString(c.read(stderrSuffix)) }
	within(commandLimit, func() bool { return c.ended() || listening() })
	return listening()
}

// finish waits for the command, and interrupts it when the time is over.
func (c *command) finish(limit time.Duration) {
	within(limit, c.ended)
	c.interrupt()
}

// interrupt presses Ctrl-C, and ends a command that does not heed it.
func (c *command) interrupt() {
	if c.ended() {
		return
	}
	_ = c.Signal(syscall.SIGINT) // It may have ended just now.
	within(commandLimit, c.ended)
	c.Stop()
}

const pollInterval = 150 * time.Millisecond

// within reports whether a condition holds before the time is over. It looks at least once.
func within(limit time.Duration, holds func() bool) bool {
	deadline := time.Now().Add(limit)
	for !holds() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pollInterval)
	}
	return true
}
