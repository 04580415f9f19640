package propose

import (
	"go/ast"
	"go/token"
	"iter"
)

// This file finds and classifies syntax.

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// enclosing returns the innermost node of a type that holds pos, or nil.
func enclosing[T ast.Node](p *Package, pos token.Pos) (found T) {
	for _, n := range p.Files.Path(pos) {
		if n, ok := n.(T); ok {
			return n
		}
	}
	return found
}

// each yields the nodes of a type within n, but for those in function literals.
func each[T ast.Node](n ast.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		more := true
		ast.Inspect(n, func(n ast.Node) bool {
			if n, ok := n.(T); ok && more {
				more = yield(n)
			}
			_, literal := n.(*ast.FuncLit)
			return more && !literal
		})
	}
}

// every yields the nodes of a type within n.
func every[T ast.Node](n ast.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := range ast.Preorder(n) {
			if n, ok := n.(T); ok && !yield(n) {
				return
			}
		}
	}
}

// receiver returns the named receiver of a method, or nil.
func receiver(decl *ast.FuncDecl) *ast.Ident {
	if decl == nil || decl.Recv == nil || len(decl.Recv.List[0].Names) == 0 || decl.Recv.List[0].Names[0].Name == "_" {
		return nil
	}
	return decl.Recv.List[0].Names[0]
}

// callIn returns the call that a statement consists of, or nil.
func callIn(s ast.Stmt) *ast.CallExpr {
	if s, ok := s.(*ast.ExprStmt); ok {
		call, _ := ast.Unparen(s.X).(*ast.CallExpr)
		return call
	}
	return nil
}

func isClause(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

func isDefault(clause ast.Stmt) bool { return clause.(*ast.CommClause).Comm == nil }

// isSimple reports whether a statement is an expression or an assignment.
func isSimple(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.AssignStmt:
		return true
	}
	return false
}

// isScoped reports whether a statement means something else in another block.
func isScoped(s ast.Stmt) bool {
	_, declares := s.(*ast.DeclStmt)
	return declares || isDefinition(s) || isDeferred(s)
}

func isDefinition(s ast.Stmt) bool {
	assign, ok := s.(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE
}

func isDeferred(s ast.Stmt) bool {
	_, ok := s.(*ast.DeferStmt)
	return ok
}

func isSend(s ast.Stmt) bool {
	_, ok := s.(*ast.SendStmt)
	return ok
}

func isLiteral(e ast.Expr) bool {
	_, ok := e.(*ast.FuncLit)
	return ok
}

func isDisjunction(e ast.Expr) bool {
	binary, ok := e.(*ast.BinaryExpr)
	return ok && binary.Op == token.LOR
}

func stripAddress(e ast.Expr) ast.Expr {
	if address, ok := e.(*ast.UnaryExpr); ok && address.Op == token.AND {
		return address.X
	}
	return e
}

func (p *Package) countComments(pos, end token.Pos) int {
	n := 0
	for _, c := range p.Files.File(pos).Comments {
		if pos <= c.Pos() && c.Pos() < end {
			n++
		}
	}
	return n
}
