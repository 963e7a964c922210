package vision

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAlikeJoinsOnlyWhatOCRConfuses(t *testing.T) {
	for pair, want := range map[string]bool{
		"MR-2O17=MR-2017": true, "A1=Al": true, "Burns=Bums": true, "Zoë=Zoé": true, "Save:=save": true,
		"Phil=Philip": false, "A-10=A-100": false, "1.5=15": false, "-5=5": false, "1046=1048": false, "...=": false,
	} {
		if a, b, _ := strings.Cut(pair, "="); Alike(a, b) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestTheQuickSearchMissesNoLookAlike(t *testing.T) {
	twins := [][]string{
		{"rn", "m", "M", "r n"},
		{"vv", "W"},
		{"0", "O", "@", "q", "ö"},
		{"1", "l", "|", "ü", "fi"},
		{"5", "$", "S"},
		{"", "-", ".", ",", " "},
		{"4", "４", "7"},
	}
	rapid.Check(t, func(t *rapid.T) {
		var a, b string
		for _, group := range rapid.SliceOfN(rapid.SampledFrom(twins), 1, 5).Draw(t, "groups") {
			a += rapid.SampledFrom(group).Draw(t, "a")
			b += rapid.SampledFrom(group).Draw(t, "b")
		}
		if want := Confusable(a, b); ConfusableWith(b)(a) != want {
			t.Errorf("%q and %q: want %v", a, b, want)
		}
	})
}

func TestAReadingResemblesWhatWasTypedUnlessAKeyWasDropped(t *testing.T) {
	for _, c := range []struct {
		typed, reading string
		full, want     bool
	}{
		{"Zoë Müller", "Zoé Miller", false, true},
		{"Zoë Müller", "Zo Mller", false, false},
		{"Иван Петров", "VigaH Netpos.", false, true},
		{"Иван Петров", "", false, false},
		{"Sore throat", "Sore thraat", false, true},
		{"Sore throat", "Sore throt", false, false},
		{"2027-03-09", "2027-03-08", false, false},
		{"Two\nlines", "Two lines", false, true},
		{"A name that runs past the edge", "t runs past the edge", true, true},
		{"A name that runs past the edge", "t runs past the edge", false, false},
		{"A name that runs past the edge", "Something else entirely", true, false},
		{"", "left over", false, false},
	} {
		if Resembles(c.typed, c.reading, c.full) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAMissingLanguageIsNamedWithItsFix(t *testing.T) {
	t.Setenv(LanguageVariable, "eng+xyz")
	if _, err := NewReader(); err == nil || !strings.Contains(err.Error(), "tesseract-ocr-xyz") {
		t.Errorf("got %v", err)
	}
}
