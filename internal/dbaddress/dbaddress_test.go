package dbaddress

import (
	"errors"
	"testing"
)

// No connection is made: an address is judged as text.
func TestAServerOnAnotherMachineMustProveItself(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	for address, added := range map[string]string{
		"postgres://me:p%40ss@db.invalid/x":          "?sslmode=verify-full",
		"postgres://db.invalid/x?application_name=a": "&sslmode=verify-full",
		"postgres://localhost,db.invalid/x":          "?sslmode=verify-full",
		"postgres:///x?host=db.invalid":              "&sslmode=verify-full",
		"postgres://db.invalid/x?sslmode=prefer":     "",
		"postgres://db.invalid/x?sslmode=disable":    "",
		"postgres://127.0.0.1/x":                     "",
		"postgres://[::1]:5432/x":                    "",
		"postgres:///x?host=/var/run/postgresql":     "",
	} {
		if got, err := Postgres(address); err != nil || got != address+added {
			t.Errorf("%s became %s: %v", address, got, err)
		}
	}
	t.Setenv("PGSSLMODE", "prefer")
	if got, _ := Postgres("postgres://db.invalid/x"); got != "postgres://db.invalid/x" {
		t.Errorf("with PGSSLMODE it became %s", got)
	}
}

func TestAPasswordWithBarePunctuationIsRefused(t *testing.T) {
	for _, password := range []string{"x@Winter", "x/Winter", "x?Winter", "x#Winter", "@@"} {
		if _, err := Postgres("postgres://me:" + password + "@localhost/x"); !errors.Is(err, ErrPostgres) {
			t.Errorf("%s: %v", password, err)
		}
	}
}
