package environ

import (
	"slices"
	"strings"
	"testing"
)

func TestAChildGetsNoSecretThatItsCommandDoesNotName(t *testing.T) {
	always := []string{"CLINIC_HOME=x", "REPRISE_HOME=" + t.TempDir(), "REPRISE_STORE=postgres://me@db/state"}
	secret := []string{
		"REPRISE_DB=postgres://me:x@db/a",
		"REPRISE_DB_TOKEN=x",
		"REPRISE_SECRET_PASSWORD=x",
		"CLINIC_PIN=x",
	}
	secret = append(secret, "PGPASSWORD=x")
	for _, variable := range slices.Concat(always, secret) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	if value, err := Secret("CLINIC_PIN"); value != "x" || err != nil {
		t.Fatalf("read %q: %v", value, err)
	}
	for command, named := range map[string]string{
		"clinic":                                  "",
		`clinic --token "$REPRISE_DB_TOKEN"`:      "REPRISE_DB_TOKEN=x",
		"clinic /pass:%reprise_secret_password% ": "REPRISE_SECRET_PASSWORD=x",
		`echo "${CLINIC_PIN}" | clinic`:           "CLINIC_PIN=x",
	} {
		got := For("sh", "-c", command)
		for _, variable := range slices.Concat(always, secret) {
			if slices.Contains(got, variable) != (variable == named || slices.Contains(always, variable)) {
				t.Errorf("%s: %s is passed: %v", command, variable, slices.Contains(got, variable))
			}
		}
	}
}
