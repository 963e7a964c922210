package parallels

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/reprise/reprise/evals"
)

// install reads a token and reprise.exe from its input, and prints the server's address. prlctl runs it
// in session 0, which has no desktop, so it starts the server as a task of the user who is signed in.
//
//go:embed install.ps1
var install string

var address = regexp.MustCompile(`guest (http://[\d.]+:\d+)`)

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
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(script))
	if err != nil {
		return guest, err
	}
	out, err := prlctl(
		ctx,
		io.MultiReader(strings.NewReader(guest.Token), bytes.NewReader(binary)),
		"exec",
		m.ID,
		"powershell.exe",
		"-NoProfile",
		"-NonInteractive",
		"-InputFormat",
		"None",
		"-EncodedCommand",
		base64.StdEncoding.EncodeToString(wide),
	)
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
