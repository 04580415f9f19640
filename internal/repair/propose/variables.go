package propose

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// This file says which variables code names, and which it changes.

// variable returns the variable or field that an operand is, or is an element of.
func (p *Package) variable(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := p.Info.ObjectOf(e).(*types.Var); ok {
			return v.Origin()
		}
	case *ast.SelectorExpr:
		return p.variable(e.Sel)
	case *ast.IndexExpr:
		return p.variable(e.X)
	case *ast.StarExpr:
		return p.variable(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return p.variable(e.X)
		}
	}
	return nil
}

func isLocal(v *types.Var) bool { return v != nil && !v.IsField() && v.Parent() != v.Pkg().Scope() }

// isPath reports whether e is a variable, or a chain of fields from one.
func (p *Package) isPath(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		v := p.variable(e)
		return v != nil && !v.IsField()
	case *ast.SelectorExpr:
		return p.variable(e) != nil && p.isPath(e.X)
	}
	return false
}

// stores returns the operands that n assigns to or deletes from.
func (p *Package) stores(n ast.Node) []ast.Expr {
	var list []ast.Expr
	for n := range every[ast.Node](n) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			list = append(list, n.Lhs...)
		case *ast.IncDecStmt:
			list = append(list, n.X)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				list = append(list, name)
			}
		case *ast.CallExpr:
			if name := p.builtin(n); name == "delete" || name == "clear" || name == "copy" {
				list = append(list, n.Args[0])
			}
		}
	}
	return list
}

// written returns the variables and fields that n assigns to.
func (p *Package) written(n ast.Node) []*types.Var {
	var list []*types.Var
	for _, e := range p.stores(n) {
		if v := p.variable(e); v != nil && v.Name() != "_" {
			list = append(list, v)
		}
	}
	return list
}

func (p *Package) storesShared(n ast.Node) bool {
	return slices.ContainsFunc(p.written(n), func(v *types.Var) bool { return !isLocal(v) })
}

// mentions reports whether n names any of the variables.
func (p *Package) mentions(n ast.Node, vars ...*types.Var) bool {
	for id := range every[*ast.Ident](n) {
		if v := p.variable(id); v != nil && slices.Contains(vars, v) {
			return true
		}
	}
	return false
}

// isRenewed reports whether a method or an operation gives a field a new value
// that is not nil, so that what is done to it once may have to be done again.
func (p *Package) isRenewed(field *types.Var) bool {
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && (decl.Recv != nil || !field.IsField()) && p.renews(decl, field) {
				return true
			}
		}
	}
	return false
}

func (p *Package) renews(n ast.Node, field *types.Var) bool {
	for assign := range every[*ast.AssignStmt](n) {
		for i, lhs := range assign.Lhs {
			if p.variable(lhs) == field && !p.Info.Types[assign.Rhs[min(i, len(assign.Rhs)-1)]].IsNil() {
				return true
			}
		}
	}
	return false
}

// flagSetBy returns the shared variable that a statement gives a constant, or nil.
func (p *Package) flagSetBy(s ast.Stmt) *types.Var {
	if assign, ok := s.(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && assign.Tok == token.ASSIGN && p.Info.Types[assign.Rhs[0]].Value != nil {
		if v := p.variable(assign.Lhs[0]); !isLocal(v) {
			return v
		}
	}
	if a := p.atomicIn(s); a != nil && a.op == "Store" && (p.Info.Types[a.args[0]].Value != nil || p.Info.Types[a.args[0]].IsNil()) {
		return p.variable(a.target)
	}
	return nil
}
