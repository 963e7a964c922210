//go:build unix

package command_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/leaks"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/command"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

func TestMain(m *testing.M) { leaks.Main(m) }

const (
	addItem      = `sqlite3 -cmd '.timeout 9000' "$APP" "INSERT INTO item (name) VALUES ('$REPRISE_PARAM_NAME')"`
	itemContract = `version: 1
timeout_s: 0.05
quiet_ms: 1
effects:
  - {kind: record_written, table: item, match: {name: {param: name}}}
frame:
  database: {}
`
)

type shop struct {
	db       *dbrig.DB
	reader   source.Reader
	verifier *verifier.Verifier
	write    verifier.Write
}

func newShop(t *testing.T) *shop {
	db := dbrig.SQLite(t)
	db.Run(t, "CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT)")
	t.Setenv("APP", db.Name)
	reader, err := connect.Open(t.Context(), db.URL)
	rt.Must(t, err)
	t.Cleanup(func() { reader.Close() })
	v := verifier.New(reader, ledger.NewMemory())
	t.Cleanup(func() { v.Close() })
	c, err := contract.Parse("item.yaml", []byte(itemContract))
	rt.Must(t, err)
	return &shop{db: db, reader: reader, verifier: v, write: verifier.Write{Contract: c}}
}

func script(text string) command.Command {
	return command.Command{Args: []string{"sh", "-c", text}, Values: source.Row{"name": rt.Text("lamp")}}
}

func TestTheDatabaseGivesTheVerdict(t *testing.T) {
	absent := script("")
	absent.Args = []string{"./no-such-program"}
	for name, c := range map[string]struct {
		command command.Command
		failed  bool
		verdict verifier.Verdict
		// What comes of a sound command for the same write, and how many rows there then are.
		again command.Skip
		rows  string
	}{
		"it writes":           {script(addItem), false, verifier.Confirmed, command.AlreadyDone, "1"},
		"it writes and fails": {script(addItem + "; exit 3"), true, verifier.Confirmed, command.AlreadyDone, "1"},
		"it writes twice":     {script(addItem + ";" + addItem), false, verifier.Refuted, command.Held, "2"},
		"it writes nothing":   {script("true"), false, verifier.Uncertain, command.Held, "0"},
		"it cannot start":     {absent, true, verifier.Refuted, "", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			var failed bool
			c.command.Failed = func(error) { failed = true }
			first, err := c.command.Verify(t.Context(), s.verifier, s.write)
			rt.Must(t, err)
			rt.Equal(t, first.Verdict, c.verdict)
			rt.Equal(t, failed, c.failed)
			second, err := script(addItem).Verify(t.Context(), s.verifier, s.write)
			rt.Must(t, err)
			rt.Equal(t, second.Skipped, c.again)
			rt.Equal(t, s.db.Text(t, "SELECT count(*) FROM item"), c.rows)
		})
	}
}

// interrupter ends a context when a program first prints.
type interrupter context.CancelFunc

func (cancel interrupter) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestAnInterruptedCommandIsKilledAndHeld(t *testing.T) {
	s := newShop(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := script("echo started; exec sleep 3600")
	c.Output = interrupter(cancel)
	first, err := c.Verify(ctx, s.verifier, s.write)
	rt.Must(t, err)
	rt.Equal(t, first.Verdict, verifier.Uncertain)
	second, err := script(addItem).Verify(t.Context(), s.verifier, s.write)
	rt.Must(t, err)
	rt.Equal(t, second.Skipped, command.Held)
}

func TestWhatACommandInherits(t *testing.T) {
	s := newShop(t)
	t.Setenv("REPRISE_DB", "sqlite:shop.db")
	t.Setenv("REPRISE_STORE", "postgres://me:password@host/state")
	t.Setenv("REPRISE_HOME", "")
	t.Setenv("REPRISE_SECRET_PIN", "pin")
	t.Setenv("REPRISE_DB_TOKEN", "token")
	var output strings.Builder
	c := script(`: "$REPRISE_SECRET_PIN"; env | grep ^REPRISE_ | sort >&2`)
	c.Values["fee"] = source.Value{}
	s.write.Contract.Waived = []string{"fee"}
	c.Output = &output
	_, err := c.Verify(t.Context(), s.verifier, s.write)
	rt.Must(t, err)
	rt.Equal(t, strings.Fields(output.String()),
		[]string{"REPRISE_DB=sqlite:shop.db", "REPRISE_HOME=", "REPRISE_PARAM_NAME=lamp", "REPRISE_SECRET_PIN=pin"})
}

func TestAMisspeltValueDoesNotSuit(t *testing.T) {
	s := newShop(t)
	c := script("true")
	rt.Must(t, c.Suits(s.write.Contract))
	c.Values["nam"] = rt.Text("x")
	_, err := c.Verify(t.Context(), s.verifier, s.write)
	rt.WantError(t, err, `no parameter "nam"`, `the nearest is "name"`)
}

func TestLearningSaysWhetherTheCommandRan(t *testing.T) {
	s := newShop(t)
	learned, err := script(addItem).Learn(t.Context(), s.reader, command.LearnOptions{})
	rt.Must(t, err)
	rt.Equal(t, learned.Params(), []string{"name"})
	for program, ran := range map[string]bool{"false": true, "./no-such-program": false} {
		_, err := command.Command{Args: []string{program}}.Learn(t.Context(), s.reader, command.LearnOptions{})
		if _, maybeWritten := errors.AsType[*command.MaybeWrittenError](err); err == nil || maybeWritten != ran {
			t.Errorf("%s gives %#v", program, err)
		}
	}
}
