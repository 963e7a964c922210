package passwords

import (
	"strings"
	"testing"
)

func TestNamesOfCredentials(t *testing.T) {
	const credentials = "pin OTP user_pin cardPin PIN2 user_pass totp_seed apiKey private-key auth_key kennwort Passwort " +
		"mot_de_passe contraseña wachtwoord senha hasło пароль 密码 パスワード cvv passcode recovery_codes"
	for name := range strings.FieldsSeq(credentials) {
		if !Named(name) {
			t.Errorf("%s would be shown", name)
		}
	}
	for name := range strings.FieldsSeq("shipping opinion pinned footprint passenger passport compass key author spine") {
		if Named(name) {
			t.Errorf("%s would be hidden", name)
		}
	}
}

func TestAddressesThatHoldACredential(t *testing.T) {
	for address, want := range map[string]bool{
		`sqlite:C:\Data\100%.db`:                 false,
		"postgres://me@db/clinic?sslmode=prefer": false,
		"fhir+https://ehr.example/r4":            false,
		"postgres://me:x@db/clinic":              true,
		"postgres://me@db/clinic?password=x":     true,
		"postgres://me:12/x@db/clinic":           true,
		"host=db password=x":                     true,
		"mysql://me:%zz@db/clinic":               true,
	} {
		if InAddress(address) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
