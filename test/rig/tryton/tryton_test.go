//go:build linux

package tryton_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig/tryton"
)

func TestEachUserWritesUnderTheirOwnName(t *testing.T) {
	server := tryton.NewServer(t)
	admin := server.Session(tryton.Admin)
	clerk := server.Session(tryton.Clerk)
	id := admin.Create("party.party", tryton.Values{"name": "Zoë Müller"})
	clerk.Write("party.party", id, tryton.Values{"name": "Zoë Miller"})
	got := server.DB.Text(t, `SELECT concat_ws(' ', p.name, c.login, w.login) FROM party_party p
		JOIN res_user c ON c.id = p.create_uid JOIN res_user w ON w.id = p.write_uid`)
	if want := "Zoë Miller admin clerk"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	err := clerk.Call(nil, "model.party.party.create", []tryton.Values{{"colour": "red"}}, tryton.Values{})
	if err == nil || !strings.Contains(err.Error(), "colour") {
		t.Errorf("an unknown field gave %v", err)
	}
}
