package passwords

import (
	"cmp"
	"testing"
)

func TestOnlyTokensAreShortened(t *testing.T) {
	for text, want := range map[string]string{
		"9f86d081884c7d659a2feaa0c55ad015":                       "9f86d0…d015",
		`{"next": "kQ7vX2mN9pL4sT8wZ1cR5yB3nH6jD0fGa", "n": 1}`:  `{"next": "kQ7vX2…0fGa", "n": 1}`,
		"/accounts/reset/reset/9f86d081884c7d659a2feaa0c55ad015": "/accou…d015",
		"DE89370400440532013000":                                 "",
		"12345678901234567890123456789012345":                    "",
		"/srv/clinic/letters/2027/march/referral_letter":         "",
		"Rest and fluids for 3 days, then Call the Surgery":      "",
	} {
		if got := Shorten(text); got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}
