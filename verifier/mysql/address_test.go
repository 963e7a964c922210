package mysql

import (
	"strings"
	"testing"
)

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
