package secrets

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// password needs escaping in a URL, in JSON and in HTML. Its two ends do not, so they are what is searched for.
const (
	head, tail = "Kq7vT2xw", "Zr9mB4nd"
	password   = head + `/@:#?&"< é` + tail
)

var words = []string{head, tail, dbrig.Password, records.Password, "Lantern"}

// A trail is a user all of whose output and files are searched when the test ends.
type trail struct {
	*user.Nurse
	t *testing.T
}

func follow(t *testing.T, n *user.Nurse) *trail {
	tr := &trail{n, t}
	t.Cleanup(tr.searchFiles)
	return tr
}

// account adds one with the password to a server, and gives a database's address for it, spelt in two ways.
func account(t *testing.T, db *dbrig.DB) (inFront, inQuery string) {
	db.Run(t, fmt.Sprintf("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'", db.Name, password))
	u := url.URL{
		Scheme: "postgres",
		User:   url.UserPassword(db.Name, password),
		Host:   fmt.Sprint("127.0.0.1:", db.Server.Port),
		Path:   db.Name,
	}
	inFront = u.String()
	u.User = url.User(db.Name)
	u.RawQuery = "password=" + url.PathEscape(password)
	u.RawQuery = strings.ReplaceAll(strings.ReplaceAll(u.RawQuery, "&", "%26"), "@", "%40")
	return inFront, u.String()
}

func (tr *trail) search(where string, data []byte) {
	tr.t.Helper()
	if word := holds(data, words, layers); word != "" {
		tr.t.Errorf("%q is in %s: %.400q", word, where, data)
	}
}

// searchFiles covers the working folder, the state folder, and the home folder, which is also that for temporary files.
func (tr *trail) searchFiles() {
	for _, dir := range []string{tr.Dir, tr.State, tr.Home} {
		rig.Check(tr.t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && !strings.Contains(path, "/.cache/") {
				data, _ := os.ReadFile(path) // A journal can go meanwhile.
				tr.search(path, append([]byte(path+"\n"), data...))
			}
			return nil
		}))
	}
}

func (tr *trail) searchDump(db *dbrig.DB, holding string) {
	dump := rig.Output(tr.t, exec.Command("pg_dump", db.URL))
	tr.search("the shared store", []byte(dump))
	if !strings.Contains(dump, holding) {
		tr.t.Errorf("the shared store lacks %q", holding)
	}
}

// do runs a command with more variables. It must exit with a code, so that it is known to have got that far.
func (tr *trail) do(code int, env []string, args ...string) user.Output {
	tr.t.Helper()
	defer func(usual []string) { tr.Env = usual }(tr.Env)
	tr.Env = slices.Concat(tr.Env, env)
	cmd := tr.Command(args...)
	var stdout strings.Builder
	cmd.Stdout = &stdout
	p, err := tr.Launch(cmd)
	rig.Check(tr.t, err)
	defer time.AfterFunc(rig.Patience, p.Stop).Stop()
	out := user.Output{Code: p.ExitCode()}
	out.Stdout = stdout.String()
	out.Stderr = p.Output()
	tr.search(fmt.Sprint("the output of ", env, args), []byte(out.Stdout+out.Stderr))
	if out.Code != code {
		tr.t.Errorf("%v %v: want exit %d, got %+v", env, args, code, out)
	}
	return out
}
