package propose

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/closerace/closerace/internal/repair/rewrite"
)

// withoutLock returns what to write for a call that is now made under the gate,
// if its callee begins by taking that lock. That is the callee's one expression,
// or else a call of a Locked method that is split from it.
func (p *Package) withoutLock(d *rewrite.Draft, g gate, call *ast.CallExpr) (string, bool) {
	decl := p.callee(call)
	if decl == nil || len(decl.Body.List) == 0 || slices.ContainsFunc(call.Args, isLiteral) {
		return "", false
	}
	open, names := p.lockOp(decl.Body.List[0]), p.receiverAs(decl, call)
	if open == nil || !open.takes() || open.mutex != g.mutex {
		return "", false
	}
	if lock, ok := p.translate(d, callIn(open.stmt).Fun.(*ast.SelectorExpr).X, names, none); !ok || lock != g.expr {
		return "", false // another instance's
	}
	ops := p.opsOn(open.expr, decl.Body.List[1:]...)
	if len(ops) == 0 || slices.ContainsFunc(ops, (*lockOp).takes) {
		return "", false
	}
	body := slices.DeleteFunc(slices.Clone(decl.Body.List[1:]), func(s ast.Stmt) bool {
		return slices.ContainsFunc(ops, func(op *lockOp) bool { return op.stmt == s })
	})
	if e := p.soleExpression(body); e != nil && len(call.Args) == 0 {
		if text, ok := p.translate(d, e, names, none); ok {
			if _, binary := e.(*ast.BinaryExpr); binary && p.isOperand(call) {
				text = "(" + text + ")"
			}
			return text, true
		}
	}
	name, ok := p.split(d, decl, open, ops)
	if !ok {
		return "", false
	}
	prefix := ""
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok {
		prefix = d.Text(sel.X) + "."
	}
	return prefix + name + d.Between(call.Lparen, call.End()), true
}

// soleExpression returns the result of a getter, or the one call of a wrapper.
func (p *Package) soleExpression(body []ast.Stmt) ast.Expr {
	if len(body) == 0 || len(body) > 2 {
		return nil
	}
	if call := callIn(body[0]); len(body) == 1 && call != nil && p.callee(call) != nil {
		return call
	}
	last, ok := body[len(body)-1].(*ast.ReturnStmt)
	if !ok || len(last.Results) != 1 {
		return nil
	}
	if len(body) == 1 {
		return last.Results[0]
	}
	if copied, ok := body[0].(*ast.AssignStmt); ok && len(copied.Lhs) == 1 && isLocal(p.variable(copied.Lhs[0])) &&
		types.ExprString(copied.Lhs[0]) == types.ExprString(last.Results[0]) {
		return copied.Rhs[0]
	}
	return nil
}

// isOperand reports whether an operator applies to e.
func (p *Package) isOperand(e ast.Expr) bool {
	path := p.Files.Path(e.Pos())
	switch path[slices.Index(path, ast.Node(e))+1].(type) {
	case *ast.UnaryExpr, *ast.BinaryExpr, *ast.SelectorExpr:
		return true
	}
	return false
}

// split moves the body of a function that takes a lock into one that expects it
// held, and returns the name of that.
func (p *Package) split(d *rewrite.Draft, decl *ast.FuncDecl, open *lockOp, releases []*lockOp) (string, bool) {
	var args []string
	for _, param := range decl.Type.Params.List {
		if len(param.Names) == 0 || slices.ContainsFunc(param.Names, func(id *ast.Ident) bool { return id.Name == "_" }) {
			return "", false
		}
		for _, id := range param.Names {
			args = append(args, id.Name)
		}
		if _, variadic := param.Type.(*ast.Ellipsis); variadic {
			args[len(args)-1] += "..."
		}
	}
	var owner *types.TypeName
	callee := ""
	if recv := receiver(decl); recv != nil {
		owner, callee = p.structOf(recv), recv.Name+"."
	}
	name := p.memberName(owner, decl.Name.Name+"Locked")
	call := callee + name + "(" + strings.Join(args, ", ") + ")"
	if decl.Type.Results != nil {
		call = "return " + call
	}

	last := open.stmt
	if first := releases[0]; first.deferred && first.stmt == decl.Body.List[1] {
		last, releases = first.stmt, releases[1:]
	} else {
		call = "defer " + open.release() + "\n" + call
	}
	for _, op := range releases {
		d.Delete(op.stmt)
	}
	lock := open.expr
	if open.path == "" {
		lock = "the lock"
	}
	d.After(last, call)
	d.SplitAfter(last, fmt.Sprintf("// %s is %s for a caller that holds %s.\n%s%s%s {",
		name, decl.Name.Name, lock, d.Between(decl.Pos(), decl.Name.Pos()), name, d.Between(decl.Name.End(), decl.Type.End())))
	return name, true
}

// unlockLiteral drops the locking from a literal that is called at once to take
// the section's lock. If nothing else needs the literal, it goes too.
func (s *section) unlockLiteral(stmt ast.Stmt, call *ast.CallExpr) bool {
	literal, ok := call.Fun.(*ast.FuncLit)
	if !ok || len(literal.Body.List) < 3 || s.op(literal.Body.List[0]) == nil || s.op(literal.Body.List[1]) == nil {
		return false
	}
	ops, body := literal.Body.List[:2], literal.Body.List[2:]
	first, last := body[0], body[len(body)-1]
	if callIn(stmt) == call && len(call.Args) == 0 && !s.mayLeave(body...) && !slices.ContainsFunc(body, isScoped) &&
		s.countComments(stmt.Pos(), stmt.End()) == s.countComments(first.Pos(), last.End()) {
		s.Rewrite(stmt, s.Between(first.Pos(), last.End()))
		return true
	}
	s.Delete(ops[0])
	s.Delete(ops[1])
	return true
}
