package bundles_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
)

func TestWordsGetEachValueButASecret(t *testing.T) {
	params := map[string]bundles.Param{
		"vendor": {Type: bundles.Text},
		"note":   {Type: bundles.Text},
		"due":    {Type: bundles.Date, Format: "DD.MM.YYYY"},
		"pin":    {Type: bundles.Secret},
		"lines":  {Type: bundles.List},
	}
	values := bundles.NewValues(params, map[string]string{
		"vendor": "{pin} & Co",
		"note":   strings.Repeat("é", 81),
		"due":    "2027-03-04",
		"pin":    "4711",
		"lines":  "[]",
	})
	want := `"{pin} & Co" "04.03.2027" {pin} {lines} "` + strings.Repeat("é", 80) + `…"`
	if got := values.Spell("{vendor} {due} {pin} {lines} {note}"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
