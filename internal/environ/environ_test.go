package environ

import (
	"slices"
	"testing"
)

func TestAnApplicationGetsOnlyTheSettingsThatItsCommandNames(t *testing.T) {
	for _, name := range []string{"REPRISE_DB", "REPRISE_DB_TOKEN", "REPRISE_SECRET_PASSWORD", "CLINIC_HOME"} {
		t.Setenv(name, "x")
	}
	for command, want := range map[string][]string{
		"clinic":                                  {"CLINIC_HOME=x"},
		`clinic --token "$REPRISE_DB_TOKEN"`:      {"REPRISE_DB_TOKEN=x", "CLINIC_HOME=x"},
		"clinic /pass:%reprise_secret_password% ": {"REPRISE_SECRET_PASSWORD=x", "CLINIC_HOME=x"},
	} {
		got := For(command)
		for _, variable := range []string{"REPRISE_DB=x", "REPRISE_DB_TOKEN=x", "REPRISE_SECRET_PASSWORD=x", "CLINIC_HOME=x"} {
			if slices.Contains(got, variable) != slices.Contains(want, variable) {
				t.Errorf("%s: %s is passed: %v", command, variable, slices.Contains(got, variable))
			}
		}
	}
}
