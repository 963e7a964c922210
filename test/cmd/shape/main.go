// Command shape checks the rules of style that golangci-lint has no linter for. It takes the folders to
// look through, and prints a line for each fault.
//
//   - A line does one thing: an if or switch header only prepares its own condition, and an assignment
//     does not set several unrelated things.
//   - A choice is an if or a switch, not a literal that is indexed at once.
//   - A type has at most 40 methods, and they are in the type's own file.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// fault is one place that breaks a rule.
type fault struct {
	at   token.Pos
	text string
}

func main() {
	roots := os.Args[1:]
	if len(roots) == 0 {
		roots = []string{"."}
	}
	set := token.NewFileSet()
	var files []*ast.File
	for _, root := range roots {
		parsed, err := parseTree(set, root)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		files = append(files, parsed...)
	}
	faults := check(set, files)
	for _, f := range faults {
		fmt.Printf("%s: %s\n", set.Position(f.at), f.text)
	}
	if len(faults) > 0 {
		os.Exit(1)
	}
}

func check(set *token.FileSet, files []*ast.File) []fault {
	var faults []fault
	for _, file := range files {
		faults = append(faults, checkLines(file)...)
	}
	return append(faults, checkTypes(set, files)...)
}

// parseTree parses the Go files below a folder, whichever platform they are for.
func parseTree(set *token.FileSet, root string) ([]*ast.File, error) {
	var files []*ast.File
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "node_modules":
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go"):
			return nil
		}
		file, err := parser.ParseFile(set, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		files = append(files, file)
		return err
	})
	return files, err
}
