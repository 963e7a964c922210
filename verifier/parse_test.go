package verifier_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
)

func TestAFlawedContractIsRefusedAtItsLine(t *testing.T) {
	const effect = "version: 1\neffects:\n  - kind: record_written\n    table: t\n    match: {a: 1}\n"
	for text, message := range map[string]string{
		"":                                     "c.yaml: the file is empty",
		"version: 2\n":                         "c.yaml:1: this Reprise reads `version: 1`",
		"version: 1\n":                         "at least one effect",
		effect + "    tabel: u\n":              `c.yaml:6: unknown key "tabel"; the nearest valid key is "table"`,
		effect + "  - {kind: field_equal}\n":   `c.yaml:6: unknown kind "field_equal"; the nearest valid one is "field_equals"`,
		effect + "    unique_by: [b]\n":        `c.yaml:6: unique_by names "b"`,
		effect + "timeout_s: -1\n":             "c.yaml:6: timeout_s must be",
		effect + "recheck_after_s: 5\n":        "needs frame.database or frame.related",
		effect + whole + "  related: {}\n":     "not both",
		effect + whole + "    profile: none\n": "c.yaml:8: cannot read the profile",

		effect + whole + allow("{table: t, mode: skip}"):                           "c.yaml:8: mode: skip needs a reason",
		effect + whole + allow("{table: s.*}"):                                     "only SCHEMA.* with mode: skip",
		effect + whole + allow("{table: t, mode: own_rows, owner: a}"):             "own_rows needs frame.attribution.ours",
		effect + whole + "  attribution: {authors: [{created_by: a}]}\n":           "attribution needs ours",
		effect + "  - {kind: record_written, table: t, match: {a: {ref: t.id}}}\n": "ref and where go together",
		effect + "  - {kind: field_equals, table: t, match: {a: 1}, field: b}\n":   "field and value go together",
	} {
		_, err := verifier.Parse("c.yaml", []byte(text))
		WantError(t, err, message)
	}
}

func TestTheDigestIsOfTheMeaning(t *testing.T) {
	digest := func(text string) string { return load(t, text).Digest() }
	// Approvals bind digests, so a new optional key must leave this one as it is.
	Equal(t, digest("version: 1\n"+newVisit+whole), "ab85f0d1ccbd513d2272b03540481f960f280de210150a18db700698059f9fbf")
	rearranged := digest("# A visit.\nversion: 1\nframe: {database: {allow_tables: []}}\n" + newVisit)
	Equal(t, rearranged, digest("version: 1\n"+newVisit+whole))
	if digest(newVisit+whole) == digest(newVisit) ||
		digest(newVisit+whole) == digest(newVisit+whole+allow("{table: log}")) {
		t.Error("the frame does not count")
	}
}

func TestContractsShareAProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "visit.yaml")
	with := func(entries string) *verifier.Contract {
		profile := "version: 1\nallow_tables: [" + entries + "]\n"
		Must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "clinic.yaml"), []byte(profile), 0o600))
		c, err := verifier.Parse(path, []byte(waits+later+newVisit+whole+"    profile: clinic.yaml\n"))
		Must(t, err)
		return c
	}
	b := newBench(t, dbrig.SQLite(t))
	c := with("{table: log}")
	const logged = "INSERT INTO log VALUES ('us', '', 1)"
	expect(t, b.check(write(c), addVisit+logged), "CONFIRMED")
	b.run(logged)
	expect(t, b.due()[0].Result, "CONFIRMED")
	if c.Digest() == with("").Digest() {
		t.Error("the profile does not count in the digest")
	}
}
