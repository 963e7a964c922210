package strictyaml

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func FuzzDecode(f *testing.F) {
	f.Add(
		"name: 007\ncount: 3\ntags: [a, 'b c']\nextra: {k: \"v\\n\"}\ninner:\n  name: |\n    text\n  tags:\n    - x # note\n",
	)
	f.Add("\ufeff%YAML 1.2\r\n---\r\n? name\r\n: >-\r\n  a\r\n...\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		var got, again sample
		if _, err := Decode("f.yaml", []byte(text), &got); err != nil {
			if placed := new(Error); !errors.As(err, &placed) || placed.File != "f.yaml" {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		got.Count = 1
		got.Inner = nil // An empty mapping is not written.
		file := strings.Join(Pairs(got), "\n")
		if _, err := Decode("f.yaml", []byte(file), &again); err != nil ||
			!cmp.Equal(got, again, cmpopts.EquateEmpty()) {
			t.Fatalf("%#v is written as\n%s\nand reads as %#v: %v", got, file, again, err)
		}
	})
}
