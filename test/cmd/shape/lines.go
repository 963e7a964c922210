package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// checkLines finds lines that do more than one thing, and choices that are made by indexing.
func checkLines(file *ast.File) []fault {
	var faults []fault
	checkStatements := func(list []ast.Stmt) {
		for _, s := range list {
			if a, ok := s.(*ast.AssignStmt); ok && assignsSeveral(a) {
				faults = append(faults, fault{a.Pos(), "assign one thing to a line"})
			}
		}
	}
	checkHeader := func(init ast.Stmt, choice ast.Node) {
		if init != nil && !prepares(init, choice) {
			faults = append(faults, fault{init.Pos(), "give this statement a line of its own"})
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			checkStatements(n.List)
		case *ast.CaseClause:
			checkStatements(n.Body)
		case *ast.CommClause:
			checkStatements(n.Body)
		case *ast.IfStmt:
			checkHeader(n.Init, n.Cond)
		case *ast.SwitchStmt:
			checkHeader(n.Init, &ast.SwitchStmt{Tag: n.Tag, Body: n.Body})
		case *ast.IndexExpr:
			if _, ok := ast.Unparen(n.X).(*ast.CompositeLit); ok {
				faults = append(faults, fault{n.Pos(), "choose with if or switch, or name the table"})
			}
		}
		return true
	})
	return faults
}

// prepares reports whether a header's statement is there for its condition: it declares something that
// the condition tests, or sets the err or ok that it tests.
func prepares(init ast.Stmt, choice ast.Node) bool {
	a, ok := init.(*ast.AssignStmt)
	if !ok || assignsSeveral(a) {
		return false
	}
	if a.Tok == token.DEFINE {
		return slices.ContainsFunc(a.Lhs, func(name ast.Expr) bool { return mentions(choice, name) })
	}
	last := a.Lhs[len(a.Lhs)-1]
	name := types.ExprString(last)
	return (name == "err" || name == "ok") && mentions(choice, last)
}

// assignsSeveral reports whether an assignment sets several things at once. A swap may, and so may a
// pair of local variables with plain values, such as a width and a height.
func assignsSeveral(a *ast.AssignStmt) bool {
	switch {
	case len(a.Rhs) == 1:
		return false
	case len(a.Rhs) > 2:
		return true
	case same(a.Lhs[0], a.Rhs[1]) && same(a.Lhs[1], a.Rhs[0]):
		return false
	}
	for i, left := range a.Lhs {
		name, local := left.(*ast.Ident)
		if !local || name.Name == "err" || !plain(a.Rhs[i]) {
			return true
		}
	}
	return false
}

// plain reports whether a value is had without passing anything to a function.
func plain(value ast.Expr) bool {
	for n := range ast.Preorder(value) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if len(n.Args) > 0 {
				return false
			}
		case *ast.FuncLit:
			return false
		}
	}
	return true
}

func mentions(within ast.Node, name ast.Expr) bool {
	for n := range ast.Preorder(within) {
		if id, ok := n.(*ast.Ident); ok && same(id, name) {
			return true
		}
	}
	return false
}

func same(a, b ast.Expr) bool {
	return types.ExprString(a) == types.ExprString(b)
}
