package mysql

import (
	"strings"
	"testing"
)

// No connection is made: an address is judged as text.
func TestOnlyThisMachineIsTrustedWithoutACertificate(t *testing.T) {
	for address, want := range map[string]string{
		"mysql://db.invalid/x":                 "true",
		"mysql://db.invalid/x?tls=preferred":   "preferred",
		"mysql://localhost/x":                  "preferred",
		"mysql://db.invalid/x?socket=/run/sql": "preferred",
	} {
		if config, err := configure(address); err != nil || config.TLSConfig != want {
			t.Errorf("%s: %+v, %v", address, config, err)
		}
	}
}

func FuzzNoPartOfAPasswordIsShown(f *testing.F) {
	for _, start := range []string{"plain", "a/b", "a@b", "1/x?y", "a#b", "%zz"} {
		f.Add(start)
	}
	f.Fuzz(func(t *testing.T, start string) {
		const secret = "opensesame"
		config, err := configure("mysql://kim:" + start + secret + "@db.invalid/clinic")
		if err != nil && strings.Contains(err.Error(), secret) ||
			err == nil && strings.Contains(config.Addr+config.DBName, secret) {
			t.Fatalf("%q shows it", start)
		}
	})
}
