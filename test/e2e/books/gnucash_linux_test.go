package books

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

const window = "Accounts - GnuCash"

type bookkeeper struct {
	*user.User
	book string
	t    *testing.T
}

// newBookkeeper opens a new book. GnuCash goes online only when it is asked for prices.
func newBookkeeper(t *testing.T) *bookkeeper {
	b := &bookkeeper{user.New(t, rig.NewDesktop(t)), filepath.Join(t.TempDir(), "book.gnucash"), t}
	b.Env = []string{"REPRISE_DB=sqlite:" + b.book}
	script, err := filepath.Abs("testdata/book.py")
	rig.Check(t, err)
	b.Desktop.Run("/usr/bin/python3", script, b.book)
	settings := filepath.Join(b.Home, ".config/glib-2.0/settings")
	rig.Check(t, os.MkdirAll(settings, 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(settings, "keyfile"), []byte(`[org/gnucash/GnuCash/dialogs/tip-of-the-day]
show-at-startup=false
[org/gnucash/GnuCash/dialogs/new-user]
first-startup=false
[org/gnucash/GnuCash/general]
show-splash-screen=false
`), 0o600))
	b.Start("env", "GSETTINGS_BACKEND=keyfile", "gnucash", b.book)
	b.AwaitWindow(window)
	return b
}

func (b *bookkeeper) want(query, want string) {
	b.t.Helper()
	if got := strings.TrimSpace(b.Desktop.Run("sqlite3", b.book, query)); got != want {
		b.t.Errorf("the book has %s, want %s", got, want)
	}
}

// The form has a date field that no tree lists, a field that completes what is typed, and two lists of the same accounts.
func TestATransferIsRecordedAndProved(t *testing.T) {
	t.Parallel()
	b := newBookkeeper(t)
	b.Record("transfer", window, nil, func(p *user.Person) {
		p.Click("{role: menuitem, name: Actions}")
		p.Click("{role: menuitem, name: Transfer}")
		p.Fill("Amount", "42.50")
		p.Click("{role: group, label: Date}")
		p.Key("ctrl+a")
		p.Type("03/14/27")
		p.SeeTyped("03/14/27")
		p.Fill("Description", "Float for Monday")
		p.Click("{role: row, showing: Till, within: {role: table, label: Transfer From}}")
		p.Click("{role: row, showing: Wallet, within: {role: table, label: Transfer To}}")
		p.Button("OK")
		p.Consider()
	})
	for _, description := range []string{"Float", "Flowers"} {
		b.Run("transfer", user.Params{"amount": "7", "date": "2027-12-01", "description": description, "transfer_from": "Till", "transfer_to": "Safe"}).
			Want(replay.Verified)
	}
	b.want(
		`SELECT group_concat(line, '; ') FROM (SELECT t.description || ' ' || date(post_date) || ' ' || name || ' ' || value_num AS line
		FROM splits JOIN transactions t ON t.guid = tx_guid JOIN accounts a ON a.guid = account_guid WHERE abs(value_num) <> 4250 ORDER BY 1)`,
		"Float 2027-12-01 Safe 700; Float 2027-12-01 Till -700; Flowers 2027-12-01 Safe 700; Flowers 2027-12-01 Till -700",
	)
}

func TestAHiddenToolbarIsRepairedThroughTheMenu(t *testing.T) {
	t.Parallel()
	b := newBookkeeper(t)
	b.Record("account", window, nil, func(p *user.Person) {
		p.Click("{role: button, name: New, within: {role: toolbar}}")
		p.Fill("Account name", "Stamps")
		p.Button("OK")
		p.Consider()
	})
	p := b.Person(window)
	p.Click("{role: menuitem, name: View}")
	p.Click("{role: menuitem, name: Toolbar}")
	p.Consider()
	params := user.Params{"account_name": "Vouchers"}
	if fix := b.Approve(b.Run("account", params).Want(replay.Halted)); fix.Guess ||
		!strings.Contains(fix.Summary(), `use menuitem "New Account..."`) {
		t.Error(fix.Summary())
	}
	b.Run("account", params).Want(replay.Verified)
	b.want("SELECT count(*) FROM accounts WHERE name = 'Vouchers'", "1")
}
