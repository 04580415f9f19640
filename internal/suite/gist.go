package suite

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/closerace/closerace/internal/source"
)

// gist returns the code at pos, spelled the same however it is laid out. It
// leaves out comments and the bodies of literals.
func gist(files source.Files, pos token.Pos) string {
	var outer ast.Expr
	for _, n := range files.Path(pos) {
		switch n := n.(type) {
		case *ast.CallExpr:
			return types.ExprString(n)
		case ast.Expr:
			outer = n
		case *ast.AssignStmt:
			return exprList(n.Lhs) + " " + n.Tok.String() + " " + exprList(n.Rhs)
		case *ast.IncDecStmt:
			return types.ExprString(n.X) + n.Tok.String()
		case *ast.SendStmt:
			return types.ExprString(n.Chan) + " <- " + types.ExprString(n.Value)
		case *ast.GoStmt:
			return "go " + types.ExprString(n.Call)
		case *ast.DeferStmt:
			return "defer " + types.ExprString(n.Call)
		case *ast.RangeStmt:
			return "range " + types.ExprString(n.X)
		case *ast.SelectStmt:
			return selectGist(files, n)
		case ast.Stmt, ast.Decl:
			if outer == nil {
				return ""
			}
			return types.ExprString(outer)
		}
	}
	return ""
}

func selectGist(files source.Files, stmt *ast.SelectStmt) string {
	var cases []string
	for _, clause := range stmt.Body.List {
		if comm := clause.(*ast.CommClause).Comm; comm != nil {
			cases = append(cases, gist(files, comm.Pos()))
		}
	}
	return "select { " + strings.Join(cases, "; ") + " }"
}

func exprList(list []ast.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = types.ExprString(e)
	}
	return strings.Join(texts, ", ")
}
