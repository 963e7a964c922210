package mcpserver

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/internal/atomicfile"
)

// Consent is a person's permission for agents to see the screens of stopped runs. It is a file in the
// state folder, read at each request, so giving and withdrawing it take effect at once.
type Consent struct{ Home string }

func (c Consent) file() string { return filepath.Join(c.Home, "agents-may-see-screens-until") }

// Give allows it until a moment.
func (c Consent) Give(until time.Time) error {
	return atomicfile.Write(c.file(), []byte(until.Format(time.RFC3339)), 0o600)
}

// Withdraw ends it.
func (c Consent) Withdraw() error { return os.RemoveAll(c.file()) }

func (c Consent) given() bool {
	text, _ := os.ReadFile(c.file())
	until, err := time.Parse(time.RFC3339, string(text))
	return err == nil && time.Now().Before(until)
}

var errNoConsent = errors.New("a person has not allowed agents to see screens; ask them to run `reprise mcp allow`")
