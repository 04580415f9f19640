package propose

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// twins returns the places in methods that do the same as the one at pos.
func (p *Package) twins(pos token.Pos) []token.Pos {
	want := p.gist(pos)
	var list []token.Pos
	for _, file := range p.Files {
		for decl := range each[*ast.FuncDecl](file) {
			if want.on == nil || decl.Recv == nil && want.on.IsField() || !p.mentions(decl, want.on) {
				continue
			}
			for n := range every[ast.Node](decl) {
				at := token.NoPos
				switch n := n.(type) {
				case *ast.CallExpr:
					at = n.Lparen
				case *ast.AssignStmt:
					at = n.TokPos
				}
				if at.IsValid() && !contains(n, pos) && p.mentions(n, want.on) && p.gist(at) == want {
					list = append(list, at)
				}
			}
		}
	}
	return list
}

// A gist is a call or an assignment, apart from the names of local variables.
type gist struct {
	on   *types.Var
	text string
}

func (p *Package) gist(pos token.Pos) gist {
	for _, n := range p.Files.Path(pos) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if resource := p.resourceOf(n); n.Lparen == pos {
				if a := p.atomic(n); a != nil {
					resource = a.target
				}
				return p.gistOf(resource, types.ExprString(n))
			}
		case *ast.AssignStmt:
			return p.gistOf(n.Lhs[0], types.ExprString(n.Lhs[0])+n.Tok.String()+types.ExprString(n.Rhs[0]))
		case ast.Stmt:
			return gist{}
		}
	}
	return gist{}
}

func (p *Package) gistOf(target ast.Expr, text string) gist {
	v := p.variable(target)
	if v == nil || isLocal(v) {
		return gist{}
	}
	return gist{v, strings.Replace(text, types.ExprString(stripAddress(target)), "", 1)}
}
