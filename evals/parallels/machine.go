package parallels

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/internal/environ"
)

// Machine is an evals.Machine.
type Machine struct {
	// ID is the machine's UUID, and Snapshot that of the state to go back to.
	ID, Snapshot string
	// Binary is reprise.exe, which serves as the guest.
	Binary string
	// changed is set while the machine may differ from its snapshot.
	changed bool
}

// callLimit allows for a snapshot of a large machine's memory.
const callLimit = 15 * time.Minute

func prlctl(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "prlctl", args...)
	cmd.Env = environ.For()
	cmd.Stdin = stdin
	cmd.WaitDelay = time.Second
	shield(cmd)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("prlctl %s: %w: %.500s", args[0], err, strings.TrimSpace(string(out)))
	}
	return string(out), nil
}

var (
	uuid    = regexp.MustCompile(`\{[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\}`)
	listing = regexp.MustCompile(`(?m)^\s*(\w+)\s+(\{[[:xdigit:]-]{36}\})[ \t]*(.*?)\s*$`)
)

// lookUp finds a machine by its name or UUID.
func lookUp(ctx context.Context, name string) (id, status string, err error) {
	out, err := prlctl(ctx, nil, "list", "--all", "-o", "status,uuid,name")
	if err != nil {
		return "", "", err
	}
	for _, row := range listing.FindAllStringSubmatch(out, -1) {
		if row[3] != name && !strings.EqualFold(strings.Trim(row[2], "{}"), strings.Trim(name, "{}")) {
			continue
		}
		if id != "" {
			return "", "", fmt.Errorf("several virtual machines are named %q; give the UUID of one", name)
		}
		id, status = row[2], row[1]
	}
	if id == "" {
		return "", "", fmt.Errorf("there is no virtual machine %q; `prlctl list --all` shows those that there are",
			name)
	}
	return id, status, nil
}

// Find finds a machine by its name or UUID, and changes nothing.
func Find(ctx context.Context, name, binary string) (*Machine, error) {
	id, _, err := lookUp(ctx, name)
	return &Machine{ID: id, Binary: binary}, err
}

// wake starts or resumes the machine, and waits until it takes commands.
func (m *Machine) wake(ctx context.Context) error {
	_, status, err := lookUp(ctx, m.ID)
	switch {
	case err != nil || status == "running":
	case status == "stopped":
		_, err = prlctl(context.WithoutCancel(ctx), nil, "start", m.ID)
	case status == "suspended" || status == "paused":
		_, err = prlctl(context.WithoutCancel(ctx), nil, "resume", m.ID)
	default:
		err = fmt.Errorf("the virtual machine is %s; try again once it has finished", status)
	}
	if err != nil {
		return err
	}
	return retry(ctx, "Parallels Tools in the virtual machine", func(ctx context.Context) error {
		_, err := prlctl(ctx, nil, "exec", m.ID, "cmd.exe", "/c", "ver")
		return err
	})
}

const (
	// bootLimit is how long Windows, or the server in it, has to start.
	bootLimit = 3 * time.Minute
	// tryLimit ends a call that hangs, as one may while Windows starts.
	tryLimit = 20 * time.Second
)

func retry(ctx context.Context, what string, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, bootLimit)
	defer cancel()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		brief, cancel := context.WithTimeout(ctx, tryLimit)
		err := try(brief)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("%s did not answer: %w", what, err)
		}
	}
}

// Prepare wakes the machine and takes its snapshot. After it succeeds, call Close.
func (m *Machine) Prepare(ctx context.Context, name string) error {
	if err := m.wake(ctx); err != nil {
		return err
	}
	// A snapshot that was cut short might exist all the same, and nothing would know its id.
	out, err := prlctl(context.WithoutCancel(ctx), nil, "snapshot", m.ID, "-n", name)
	for _, id := range uuid.FindAllString(out, -1) {
		if !strings.EqualFold(id, m.ID) {
			m.Snapshot = id
		}
	}
	if err == nil && m.Snapshot == "" {
		return fmt.Errorf("prlctl did not say which snapshot it made; delete the one named %s yourself", name)
	}
	return err
}

// Undo is the command that takes the machine back to its snapshot.
func (m *Machine) Undo() string {
	return fmt.Sprintf("prlctl snapshot-switch '%s' -i '%s'", m.ID, m.Snapshot)
}

// End reverts the machine, which also removes the guest's server.
func (m *Machine) End(ctx context.Context) error {
	if _, err := prlctl(ctx, nil, "snapshot-switch", m.ID, "-i", m.Snapshot); err != nil {
		return fmt.Errorf("the virtual machine was not reverted: %w", err)
	}
	m.changed = false
	return nil
}

// Close deletes the snapshot, unless the machine could not be taken back to it.
func (m *Machine) Close(ctx context.Context) error {
	if m.changed {
		return errors.New("its snapshot is kept; go back to it with: " + m.Undo())
	}
	_, err := prlctl(context.WithoutCancel(ctx), nil, "snapshot-delete", m.ID, "-i", m.Snapshot)
	return err
}

// Begin installs and starts the guest's server, with a new token that is on no command line.
func (m *Machine) Begin(ctx context.Context) (evals.Guest, error) {
	m.changed = true
	guest := evals.Guest{Token: rand.Text()}
	binary, err := os.ReadFile(m.Binary)
	if err != nil {
		return guest, err
	}
	if err := m.wake(ctx); err != nil {
		return guest, err
	}
	script := strings.NewReplacer("@TOKEN@", fmt.Sprint(len(guest.Token)), "@HASH@", fmt.Sprintf("%X", sha256.Sum256(binary))).
		Replace(install)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).
		NewEncoder().
		String(fmt.Sprintf(loader, len(script)))
	if err != nil {
		return guest, err
	}
	input := io.MultiReader(strings.NewReader(script+guest.Token), bytes.NewReader(binary))
	out, err := prlctl(ctx, input, "exec", m.ID, "powershell.exe", "-NoProfile", "-NonInteractive",
		"-InputFormat", "None", "-EncodedCommand", base64.StdEncoding.EncodeToString([]byte(wide)))
	if err != nil {
		return guest, fmt.Errorf("installing the guest's server: %w", err)
	}
	found := address.FindStringSubmatch(out)
	if found == nil {
		return guest, fmt.Errorf("the virtual machine has no network address: %.300q", out)
	}
	guest.URL = found[1]
	return guest, retry(ctx, "the guest's server", func(ctx context.Context) error {
		_, err := guest.Begin(ctx)
		return err
	})
}

// loader runs a script of some length from the start of its input, since prlctl hangs on a command of about 3.9 KB.
const loader = `$in = [Console]::OpenStandardInput()
Invoke-Expression ([Text.Encoding]::UTF8.GetString([IO.BinaryReader]::new($in).ReadBytes(%d)))`

// install reads a token and reprise.exe from the rest of that input, and prints the server's address. prlctl runs it
// in session 0, which has no desktop, so it starts the server as a task of the user who is signed in.
//
//go:embed install.ps1
var install string

var address = regexp.MustCompile(`guest (http://[\d.]+:\d+)`)
