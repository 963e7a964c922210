package trial

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/tryton"
)

// Password is that of each application's account.
const Password = "trial-s3cret"

// homePrefix starts a value that names a file under the desktop's home folder.
const homePrefix = "~/"

// App is an application and its tasks.
type App struct {
	// Window is given to `record --window`. A web application has none.
	Window string
	// Prepare seeds new data, switches online features off and starts any server.
	Prepare func(*Session)
	// Open starts a desktop application with Session.Launch, and waits until it is ready for a task. It is called
	// again after each run that stops part-way.
	Open func(*Session, *Person)
	// Fixed holds what the person enters that is the same for each record, such as the name to sign in with.
	Fixed Values
	Tasks []Task
}

// Task is one piece of a clerk's work.
type Task struct {
	Name string
	// Path is the page of a web application on which the task starts.
	Path string
	// Values is a table with bars between its cells: a header, the record that is shown, three that are run one by
	// one, and five for the list. The first column tells the records apart. A value that starts with ~/ is a file.
	Values string
	// Lines names the columns that hold a value for each line of a record, with "; " between them.
	Lines []string
	// Named names the columns that are given to `record --param`: those that pick a record which exists.
	Named []string
	// Show does the task once.
	Show func(*Person, Values)
	// Query selects each record of the task's kind, with the columns and the spelling of Values.
	Query string
	// Read replaces Query for data that SQL cannot read.
	Read func(*Session) []Values
	// Untouched are queries over the other business data, whose results must not change.
	Untouched []string
	// Refused is one more row for the list, which the application will not take.
	Refused *Refused
	// Answers is what the person knows, for the second pass. To any other question they give the first answer.
	Answers []Answer
}

// Refused is a record that the application refuses.
type Refused struct {
	// Values are those in which it differs from the list's first record.
	Values Values
	// Says is a part of the application's answer.
	Says string
}

// Session is one task's desktop and data.
type Session struct {
	*rig.Desktop
	T testing.TB
	// DB is the judge's connection, and DBURL the same database for `--db`. A task on a plain file has neither.
	DB    *sql.DB
	DBURL string
	// Tryton is the ERP's server, in a job that has one.
	Tryton *tryton.Server
	// Databases are the flags that name those of a job's several applications.
	Databases []string
	// URL is where a web application is served.
	URL string

	application *desktop.Process
	person      *Person
}

// Person gives the person at the desktop, for a set-up that needs one.
func (s *Session) Person() *Person {
	return s.person
}

// Testdata gives the text of a file under testdata.
func (s *Session) Testdata(name string) string {
	s.T.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	rig.Check(s.T, err)
	return string(data)
}

// Column gives one column of a task's values, for seeding the records that it picks.
func (s *Session) Column(task Task, column string) []string {
	s.T.Helper()
	_, records, err := parseTable(task.Values)
	rig.Check(s.T, err)
	var values []string
	for _, record := range records {
		values = append(values, record[column])
	}
	return values
}

// WriteFiles makes each file that a column of a task's values names, with that value as its text.
func (s *Session) WriteFiles(task Task, column string) {
	s.T.Helper()
	for _, file := range s.Column(task, column) {
		s.Write(strings.TrimPrefix(file, homePrefix), file)
	}
}

// Path gives the full path of a file under the desktop's home folder.
func (s *Session) Path(name string) string {
	return filepath.Join(s.Home, name)
}

// Write makes a file under the desktop's home folder.
func (s *Session) Write(name, content string) {
	s.T.Helper()
	path := s.Path(name)
	rig.Check(s.T, os.MkdirAll(filepath.Dir(path), 0o700))
	rig.Check(s.T, os.WriteFile(path, []byte(content), 0o600))
}

// UseSQLite makes a file the session's database.
func (s *Session) UseSQLite(path string) {
	s.T.Helper()
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(10000)")
	rig.Check(s.T, err)
	db.SetMaxIdleConns(0)
	s.T.Cleanup(func() { db.Close() })
	s.DB = db
	s.DBURL = "sqlite:" + path
}

// Exec runs SQL statements that seed the database.
func (s *Session) Exec(statements string) {
	s.T.Helper()
	_, err := s.DB.Exec(statements)
	rig.Check(s.T, err)
}

// Select gives a query's rows, with NULL as empty text.
func (s *Session) Select(query string) []Values {
	s.T.Helper()
	rows, err := s.DB.Query(query)
	if err != nil {
		s.T.Fatalf("%v\nin: %s", err, query)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	rig.Check(s.T, err)
	var selected []Values
	for rows.Next() {
		cells := make([]sql.NullString, len(columns))
		targets := make([]any, len(columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		rig.Check(s.T, rows.Scan(targets...))
		row := Values{}
		for i, column := range columns {
			row[column] = cells[i].String
		}
		selected = append(selected, row)
	}
	rig.Check(s.T, rows.Err())
	return selected
}

// Program prepares a program that runs in the home folder, with more variables.
func (s *Session) Program(env []string, name string, args ...string) *exec.Cmd {
	cmd := s.Command(name, args...)
	cmd.Dir = s.Home
	cmd.Env = append(cmd.Env, "TMPDIR="+s.Home)
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

// Launch starts the desktop application, in place of one that is running.
func (s *Session) Launch(cmd *exec.Cmd) {
	s.T.Helper()
	s.Quit()
	s.application = s.StartCommand(cmd)
}

// Quit ends the desktop application, and drops what it has not saved.
func (s *Session) Quit() {
	if s.application != nil {
		s.application.Stop()
	}
}

// Address picks the loopback host and port at which the web application is to be served.
func (s *Session) Address() string {
	address := fmt.Sprint("127.0.0.1:", rig.FreePort(s.T))
	s.URL = "http://" + address
	return address
}

// Serve starts a server, and waits until it listens at the address.
func (s *Session) Serve(address string, cmd *exec.Cmd) {
	s.T.Helper()
	server := s.StartCommand(cmd)
	rig.Eventually(s.T, "the server to listen", func() bool {
		select {
		case <-server.Done():
			s.T.Fatalf("%s ended", cmd)
		default:
		}
		conn, err := net.DialTimeout("tcp", address, time.Second)
		return err == nil && conn.Close() == nil
	})
}

// Install copies a folder of testdata into the user's cache and runs its install.sh there, once for each version
// of those files and of the Debian package with the folder's name. It gives the copy's path.
func (s *Session) Install(name string) string {
	s.T.Helper()
	source := os.DirFS(filepath.Join("testdata", name))
	files, err := fs.Glob(source, "*")
	rig.Check(s.T, err)
	digest := sha256.New()
	digest.Write([]byte(s.Run("dpkg-query", "--show", name)))
	for _, file := range files {
		data, err := fs.ReadFile(source, file)
		rig.Check(s.T, err)
		digest.Write(data)
	}
	dir, unlock := rig.Cache(s.T, fmt.Sprintf("trial-%s-%.6x", name, digest.Sum(nil)))
	defer unlock()
	marker := filepath.Join(dir, "installed")
	if _, err := os.Stat(marker); err == nil {
		return dir
	}
	rig.Check(s.T, os.RemoveAll(dir))
	rig.Check(s.T, os.CopyFS(dir, source))
	install := s.Command("sh", "install.sh")
	install.Dir = dir
	rig.Output(s.T, install)
	rig.Check(s.T, os.WriteFile(marker, nil, 0o600))
	return dir
}
