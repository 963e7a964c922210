package shadow_test

import (
	"strings"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/shadow"
)

func TestConfigErrors(t *testing.T) {
	good := preamble("http://127.0.0.1:1") + noteRoutes
	for _, c := range []struct{ old, replacement, message string }{
		{"version: 1", "version: 2", "shadow.yaml:1: this Reprise reads `version: 1`"},
		{"listen: 127.0.0.1:0", "listen: 0.0.0.0:0", "shadow.yaml:2: listen is an address on this machine only"},
		{"listen: 127.0.0.1:0", "listen: 127.0.0.1:1", "itself listens at"},
		{"http://", "ftp://", "upstream is the application's address"},
		{"http://", "http://me:secret@", "upstream takes no account"},
		{"routes:", "hold_s: 2\nroutes:", "hold_ms"},
		{"routes:", "hold_ms: 0\nroutes:", "hold_ms must be between"},
		{"routes:", "recheck_s: -1\nroutes:", "recheck_s must be between"},
		{"routes:", "fhir: {allow_tables: [{table: Flag, mode: skip}]}\nroutes:", "shadow.yaml:4: mode: skip needs a reason"},
		{"routes:", "fhir: {allow_tables: [{table: Flag, mode: skip, reason: noise}]}\nroutes:", "skip the same tables"},
		{"POST /form", "/form", "shadow.yaml:7: request is a method and a path"},
		{", ignore: true", "", "either a contract or ignore"},
		{"owner: path.id, ", "", "the contract needs the parameter owner"},
		{"owner: path.id", "owner: path.id, bodi: form.x", `the nearest is "body"`},
		{"path.id", "path.key", "the path has no {key}"},
		{"form.do", "header.do", `"header.do" is no field`},
		{"{body: null}", "{text: null}", "a default is a constant"},
		{"contract: contract.yaml,", "contract: none.yaml,", "none.yaml"},
	} {
		_, err := shadow.Load(configure(t, strings.Replace(good, c.old, c.replacement, 1), noteContract))
		rt.WantError(t, err, c.message)
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("%v holds the password", err)
		}
	}
	_, err := shadow.Load(configure(t, good, strings.Replace(noteContract, "database:", "related:", 1)))
	rt.WantError(t, err, "needs frame.database")
}
