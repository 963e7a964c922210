package lexicon

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func declared(t *testing.T) []string {
	source, err := os.ReadFile("meanings.go")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range regexp.MustCompile(`Meaning = "(.+)"`).FindAllStringSubmatch(string(source), -1) {
		names = append(names, match[1])
	}
	return names
}

func TestEveryLineOfEveryLanguageIsUnderstood(t *testing.T) {
	meanings := declared(t)
	names, err := fs.Glob(languages, "languages/*")
	if err != nil || len(names) < 2 {
		t.Fatalf("found the languages %v: %v", names, err)
	}
	for _, name := range names {
		text, err := languages.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if line == "" || line[0] == '#' {
				continue
			}
			meaning, rest, _ := strings.Cut(line, ":")
			if !slices.Contains(meanings, meaning) {
				t.Errorf("%s:%d: %q is not a meaning", name, i+1, meaning)
			}
			for entry := range strings.SplitSeq(rest, "|") {
				if strings.TrimSpace(entry) == "" {
					t.Errorf("%s:%d: an empty entry would match everything", name, i+1)
				}
			}
		}
	}
}

func TestEveryMeaningHasEntries(t *testing.T) {
	for _, name := range declared(t) {
		if len(Meaning(name).Entries()) == 0 {
			t.Errorf("no language has %q", name)
		}
	}
}

func TestLookUps(t *testing.T) {
	oneTime := Pattern(`\b{one-time-code}`)
	for name, c := range map[string]struct{ got, want bool }{
		"another language":        {Save.Has("speichern"), true},
		"a folded entry":          {PutOff.Has("schliessen"), true},
		"a part of an entry":      {Save.Has("sav"), false},
		"English ranks first":     {PutOff.Rank("ignore") < PutOff.Rank("später"), true},
		"one of several words":    {Harmful.HasAny([]string{"please", "delete"}), true},
		"a fragment in any case":  {SecretColumn.Within("User_PassWord"), true},
		"no fragment":             {SecretColumn.Within("surname"), false},
		"one group":               {Synonym.Alike("supplier", "vendor"), true},
		"two groups":              {Synonym.Alike("supplier", "customer"), false},
		"a separator for a space": {oneTime().MatchString("Your One-Time password"), true},
		"a word in Cyrillic":      {Pattern(`\b{disagree}\b`)().MatchString("Нет, спасибо"), true},
		"part of one":             {Pattern(`\b{disagree}\b`)().MatchString("монета"), false},
		"a letter for a space":    {oneTime().MatchString("onextime"), false},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
