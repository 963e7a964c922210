package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// mostMethods is about where a type turns out to have more than one job.
const mostMethods = 40

// typeName names a type by its folder, its package and its own name.
type typeName struct {
	folder, pkg, name string
}

// checkTypes finds types that are too large, and methods that have strayed from their type.
func checkTypes(set *token.FileSet, files []*ast.File) []fault {
	// A type that differs by platform has a home for each.
	homes := map[typeName][]*ast.File{}
	for _, file := range files {
		for n := range ast.Preorder(file) {
			if spec, ok := n.(*ast.TypeSpec); ok {
				name := nameIn(set, file, spec.Name.Name)
				homes[name] = append(homes[name], file)
			}
		}
	}
	var faults []fault
	counts := map[typeName]int{}
	for _, file := range files {
		for _, decl := range file.Decls {
			method, ok := decl.(*ast.FuncDecl)
			if !ok || method.Recv == nil {
				continue
			}
			name := nameIn(set, file, receiver(method))
			counts[name]++
			if counts[name] == mostMethods+1 {
				text := fmt.Sprintf("%s has more than %d methods; split it by job", name.name, mostMethods)
				faults = append(faults, fault{method.Pos(), text})
			}
			if !belongs(set, file, homes[name]) {
				text := fmt.Sprintf("%s.%s belongs in the file that declares its type", name.name, method.Name)
				faults = append(faults, fault{method.Pos(), text})
			}
		}
	}
	return faults
}

func nameIn(set *token.FileSet, file *ast.File, name string) typeName {
	return typeName{filepath.Dir(set.Position(file.Pos()).Filename), file.Name.Name, name}
}

func receiver(method *ast.FuncDecl) string {
	name := strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*")
	name, _, _ = strings.Cut(name, "[")
	return name
}

// belongs reports whether a file may hold a type's methods: it is the type's home, or it is for other
// platforms than the home is.
func belongs(set *token.FileSet, file *ast.File, homes []*ast.File) bool {
	return slices.Contains(homes, file) || !slices.ContainsFunc(homes, func(home *ast.File) bool {
		return platforms(set, home) == platforms(set, file)
	})
}

// platforms is a file's build constraint, or else the system that its name gives.
func platforms(set *token.FileSet, file *ast.File) string {
	if len(file.Comments) > 0 {
		if constraint, ok := strings.CutPrefix(file.Comments[0].List[0].Text, "//go:build "); ok {
			return constraint
		}
	}
	name := strings.TrimSuffix(set.Position(file.Pos()).Filename, ".go")
	name = strings.TrimSuffix(name, "_test")
	for _, system := range []string{"linux", "darwin", "windows"} {
		if strings.HasSuffix(name, "_"+system) {
			return system
		}
	}
	return ""
}
