package selftest

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/backendtest"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/runner/screens"
)

const (
	// byteOrderMark makes every editor keep the file in UTF-8.
	byteOrderMark = "\uFEFF"
	// pause is the time between two looks for the editor's window, and what it gets for a save.
	pause = 100 * time.Millisecond
	// closeLimit is how long the editor gets to close the file.
	closeLimit = 2 * time.Second
)

// document is a scratch file that is open in the editor.
type document struct {
	backendtest.Subject
	person backends.Backend
	flow   bundles.Flow
	path   string
	editor *exec.Cmd
	held   []io.Closer
}

func (d *document) open(ctx context.Context) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	file, err := os.CreateTemp("", "reprise-selftest-*.txt")
	if err != nil {
		return err
	}
	d.path = file.Name()
	d.flow.Window = strings.TrimSuffix(filepath.Base(file.Name()), ".txt")
	_, err = file.WriteString(byteOrderMark)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	cmd := exec.Command(editorCommand[0], append(editorCommand[1:], d.path)...)
	cmd.Env = environ.For()
	if err := cmd.Start(); err != nil {
		return err
	}
	d.editor = cmd
	d.Person = d.person.Send
	d.Stored = d.stored
	for {
		time.Sleep(pause)
		w, _, err := screens.Attach(ctx, d.Backend, &d.flow)
		if err == nil {
			d.Window = w.ID
			return d.person.Attach(ctx, w.ID)
		}
		if ctx.Err() != nil {
			return err
		}
	}
}

var errElsewhere = errors.New("the editor no longer shows the scratch file")

// showing guards the user's own documents, which an editor may hold in other tabs of the same window.
func (d *document) showing(ctx context.Context) error {
	all, err := d.Windows(ctx)
	scratch := func(w backends.Window) bool { return w.ID == d.Window && strings.Contains(w.Title, d.flow.Window) }
	if err == nil && !slices.ContainsFunc(all, scratch) {
		return errElsewhere
	}
	return err
}

func (d *document) run(ctx context.Context, check backendtest.Check) error {
	if err := d.showing(ctx); err != nil {
		return err
	}
	return check.Run(&d.Subject, ctx)
}

// press sends a shortcut to the scratch file's window, and to no other.
func (d *document) press(ctx context.Context, key backends.Key) error {
	desk, err := d.Desk(ctx, backends.Point{})
	if err != nil || desk.Front.ID != d.Window || !strings.Contains(desk.Front.Title, d.flow.Window) {
		return errors.Join(errElsewhere, err)
	}
	return d.Send(ctx, backends.Chord{Mods: backends.Primary, Key: key})
}

// stored has the editor save the file, and reads it from the disk.
func (d *document) stored(ctx context.Context) (string, error) {
	if err := d.press(ctx, "s"); err != nil {
		return "", err
	}
	time.Sleep(pause)
	content, err := os.ReadFile(d.path)
	return strings.NewReplacer(byteOrderMark, "", "\r\n", "\n").Replace(string(content)), err
}

// close tidies up as far as it can. It ends the editor only if that still shows the scratch file.
func (d *document) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*closeLimit)
	defer cancel()
	if d.Window != 0 {
		_ = errors.Join(d.press(ctx, "s"), d.press(ctx, "w"))
		for end := time.Now().Add(closeLimit); d.showing(ctx) == nil; time.Sleep(pause) {
			if time.Now().After(end) {
				_ = d.editor.Process.Kill()
				break
			}
		}
	}
	for _, c := range slices.Backward(d.held) {
		_ = c.Close()
	}
	_ = os.Remove(d.path)
}

// connect opens the backend under test, and a second one that plays a person. Without an element tree
// it tests the rest.
func (d *document) connect(ctx context.Context) error {
	person, err := openScreen(ctx)
	if err != nil {
		return err
	}
	d.person = person
	d.held = append(d.held, person)
	lock, err := screens.Lock(person)
	if err != nil {
		return err
	}
	d.held = append(d.held, lock)
	b, err := screens.Open(ctx, &d.flow)
	if errors.Is(err, backends.ErrNoTree) {
		b, err = openScreen(ctx)
	}
	if err != nil {
		return err
	}
	d.Backend = b
	d.held = append(d.held, b)
	return nil
}
