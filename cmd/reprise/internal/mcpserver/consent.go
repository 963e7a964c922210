package mcpserver

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
)

// Consent is a person's permission for agents to see the screens of stopped runs. It is a file in the
// state folder, read at each request, so giving and withdrawing it take effect at once.
type Consent struct{ Home string }

func (c Consent) file() string { return filepath.Join(c.Home, "agents-may-see-screens-until") }

// Give allows it until a moment.
func (c Consent) Give(until time.Time) error {
	if err := os.MkdirAll(c.Home, 0o700); err != nil {
		return err
	}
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

// privacy decides what an agent is told of the screens.
type privacy struct {
	consent Consent
	// profile is the server's own, or empty.
	profile replay.Profile
}

func (p privacy) showsScreens() bool { return p.profile.MayShowScreens() && p.consent.given() }

// status leaves out whatever may quote a screen, unless a person has allowed that.
func (p privacy) status(r *runner.Record, state runState) status {
	st := status{
		Run:         r.ID,
		State:       state,
		Outcome:     r.Outcome,
		Cause:       r.Cause,
		Provisional: r.Provisional,
		Repair:      r.Repair,
	}
	if r.StoppedAt != nil {
		st.StoppedAt = r.StoppedAt.String()
	}
	switch {
	case r.Profile.MayShowScreens() && p.showsScreens():
		st.Reason = r.Reason
		st.Outputs = r.Outputs
	case r.Outcome == replay.Verified && r.Cause == "" && r.Repair == "":
		st.Reason = r.Reason
	default:
		st.Reason = "The reason may quote the screen, so it is withheld: " + errNoConsent.Error() + "."
	}
	return st
}
