package secrets

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

func TestSecretsComeFromARealKeychain(t *testing.T) {
	t.Parallel()
	db := dbrig.Postgres(t)
	tr := follow(t, user.NewNurse(t, db).GiveVisit())
	address, _ := account(t, db)
	tr.Env = append(tr.Env, "REPRISE_DB=", "REPRISE_SECRET_PASSWORD=")
	daemon := tr.Desktop.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader("the keychain's own password")
	keychain := tr.StartCommand(daemon)
	// Asking the keychain itself before then would start a second one, locked.
	rig.Eventually(t, "the keychain to listen", func() bool {
		return strings.Contains(tr.Desktop.Run("dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.DBus",
			"/", "org.freedesktop.DBus.ListNames"), "org.freedesktop.secrets")
	})
	for name, value := range map[string]string{"REPRISE_DB": address, "REPRISE_SECRET_PASSWORD": records.Password} {
		set := tr.Command("secret", "set", name)
		set.Stdin = strings.NewReader(value + "\r\n")
		tr.search("the output of secret set", []byte(rig.Output(t, set)))
	}
	if names := tr.do(0, nil, "secret", "list").Stdout; names != "REPRISE_DB\nREPRISE_SECRET_PASSWORD\n" {
		t.Errorf("the stored secrets are %q", names)
	}

	tr.Clinic.Restart()
	if out := tr.do(0, nil, entering("From the keychain", "--json")...); !strings.Contains(out.Stdout, `"verified"`) {
		t.Errorf("the run gave %+v", out)
	}
	tr.do(2, nil, "secret", "set", password)
	tr.do(0, nil, "secret", "remove", "REPRISE_SECRET_PASSWORD")
	out := tr.do(2, nil, entering("Removed")...)
	if !strings.Contains(out.Stdout+out.Stderr, "REPRISE_SECRET_PASSWORD") {
		t.Errorf("with no password, the run gave %+v", out)
	}
	keychain.Stop()
	out = tr.do(2, []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + tr.Dir + "/no-bus"}, entering("No keychain")...)
	if !strings.Contains(out.Stdout+out.Stderr, "the keychain did not give REPRISE_DB") {
		t.Errorf("with no keychain, the run gave %+v", out)
	}
}
