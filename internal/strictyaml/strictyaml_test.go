package strictyaml

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

type sample struct {
	Name  string            `yaml:"name"`
	Count int               `yaml:"count"`
	Tags  []string          `yaml:"tags"`
	Extra map[string]string `yaml:"extra"`
	Inner *sample           `yaml:"inner"`
}

func TestAnyTextReadsBackExactly(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("ay n.-+*'\"\\:,#{}[]01/()\t"))))
	rapid.Check(t, func(t *rapid.T) {
		s := text.Draw(t, "text")
		want := sample{Name: s, Count: 1, Inner: &sample{Name: s, Tags: []string{s, s}, Extra: map[string]string{s: s}}}
		file := strings.Join(Pairs(want), "\n")
		var got sample
		if _, err := Decode("f.yaml", []byte(file), &got); err != nil {
			t.Fatalf("%v in\n%s", err, file)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s in\n%s", diff, file)
		}
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, file := range map[string]string{
		"plain":           "name: 007\n",
		"byte-order mark": "\ufeffname: 007\r\ncount:\r\n",
		"document marker": "# a comment\n---\nname: 007 # another\n",
	} {
		var got sample
		if _, err := Decode("f.yaml", []byte(file), &got); err != nil || got.Name != "007" {
			t.Errorf("%s: got %q, %v", name, got.Name, err)
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for file, want := range map[string]string{
		"name: a\ninner:\n  cuont: 2\n":         `f.yaml:3: unknown key "cuont"; the nearest valid key is "count"`,
		"name: a\ncount: 1.5\n":                 "f.yaml:2: expected a whole number here",
		"name: a\nname: b\n":                    "f.yaml:2: ",
		"name: a\n---\nname: b\n":               "f.yaml:3: a second document",
		"name: &a b\n":                          "f.yaml:1: text that starts with",
		"tags: " + strings.Repeat("[", 100_000): "f.yaml:1: nested more than",
		strings.Repeat("- ", 50_000):            "f.yaml:1: nested more than",
		strings.Repeat("#", MaxSize+1):          "f.yaml: the file is larger",
		"name: \xe9\n":                          "f.yaml: the file is not UTF-8",
		"":                                      "f.yaml: the file is empty",
	} {
		if _, err := Decode("f.yaml", []byte(file), &sample{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", file, err, want)
		}
	}
}
