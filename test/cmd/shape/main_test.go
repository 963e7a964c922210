package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

func faultsIn(t *testing.T, sources map[string]string) int {
	t.Helper()
	set := token.NewFileSet()
	var files []*ast.File
	for name, source := range sources {
		file, err := parser.ParseFile(set, name, "package p\n"+source, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	return len(check(set, files))
}

func TestLines(t *testing.T) {
	for line, want := range map[string]int{
		"if err := f(); err != nil {}":       0,
		"if r.id, err = f(); err != nil {}":  0,
		"if r.id = f(); err != nil {}":       1,
		"if f(); done {}":                    1,
		"if n := f(); done { g(n) }":         1,
		"switch n := f(); { case n > 0: }":   0,
		"switch r.n = f(); { case r.n > 0:}": 1,
		"w, h := box.Dx(), box.Dy()":         0,
		"a[i], a[j] = a[j], a[i]":            0,
		"r.sent, r.at = true, now":           1,
		"n, err = 1, nil":                    1,
		"a, b := f(1), g(2)":                 1,
		"x := map[bool]int{true: 1}[ok]":     1,
		"x := table[ok]":                     0,
	} {
		if got := faultsIn(t, map[string]string{"a.go": "func _() {\n" + line + "\n}"}); got != want {
			t.Errorf("%s: %d faults, want %d", line, got, want)
		}
	}
}

func TestTypes(t *testing.T) {
	methods := func(n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, "func (*T) m%d() {}\n", i)
		}
		return b.String()
	}
	const declared = "type T struct{}\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  int
	}{
		"at the limit":     {map[string]string{"a.go": declared + methods(mostMethods)}, 0},
		"too large":        {map[string]string{"a.go": declared + methods(mostMethods+1)}, 1},
		"strayed":          {map[string]string{"a.go": declared, "b.go": methods(2)}, 2},
		"for one platform": {map[string]string{"a.go": declared, "a_linux.go": methods(2)}, 0},
		"another folder":   {map[string]string{"a/a.go": declared + methods(30), "b/a.go": declared + methods(30)}, 0},
	} {
		if got := faultsIn(t, c.files); got != c.want {
			t.Errorf("%s: %d faults, want %d", name, got, c.want)
		}
	}
}
