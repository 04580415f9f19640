package propose

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// detach takes the resource out of its field before the unlock, so that the
// rival makes a new one, and still tears it down outside the lock.
func detach(r *race) []Proposal {
	call, held := enclosing[*ast.CallExpr](r.Package, r.act), r.heldAt(r.check)
	if call == nil || len(held) == 0 {
		return nil
	}
	resource := r.resourceOf(call)
	field := r.variable(resource)
	if field == nil || isLocal(field) || r.holder(r.act, held[0].expr) != nil {
		return nil
	}
	renews, tests := r.rivalTreats(field)
	release := r.releaseBefore(held[0].expr)
	if !renews || release == nil {
		return nil
	}
	d, name, text := r.NewDraft(), r.localName(r.act, field.Name()), types.ExprString(resource)
	after, _ := r.placeOf(release.Pos())
	clears := false
	for _, outer := range after.rest() {
		ast.Inspect(outer, func(n ast.Node) bool {
			if s, ok := n.(*ast.AssignStmt); ok && d.Text(s) == text+" = nil" {
				clears = true
				d.Delete(s)
				return false
			}
			if e, ok := n.(ast.Expr); ok && r.isPath(e) && types.ExprString(e) == text {
				d.Replace(e, name)
				return false
			}
			return true
		})
	}
	lines := name + " := " + text
	if tests || clears {
		cond, ok := r.conditionOfAct(after, field)
		switch {
		case !ok:
			return nil
		case cond == "":
			lines += "\n" + text + " = nil"
		default:
			lines += "\nif " + cond + " {\n\t" + text + " = nil\n}"
		}
	}
	d.Before(release, lines)
	return []Proposal{{Draft: d, Message: fmt.Sprintf("Take %s before %s is released, and tear down that copy", text, held[0].expr)}}
}

// rivalTreats reports whether the rival can put a new value in a field, and
// whether it compares the field with nil.
func (r *race) rivalTreats(field *types.Var) (renews, tests bool) {
	var bodies []ast.Node
	for _, pos := range frames(r.Write) {
		decl := enclosing[*ast.FuncDecl](r.Package, pos)
		if decl == nil {
			continue
		}
		bodies = append(bodies, decl)
		for call := range every[*ast.CallExpr](decl) {
			if callee := r.callee(call); callee != nil {
				bodies = append(bodies, callee)
			}
		}
	}
	for _, body := range bodies {
		renews = renews || r.renews(body, field)
		for e := range every[*ast.BinaryExpr](body) {
			tests = tests || r.variable(e.X) == field && r.Info.Types[e.Y].IsNil()
		}
	}
	return renews, tests
}

// releaseBefore returns the unlock that opens the gap, or nil.
func (r *race) releaseBefore(lock string) ast.Stmt {
	for _, s := range r.gap(r.act) {
		if op := r.lockOp(s); op != nil && op.expr == lock && !op.deferred && !op.takes() && !op.shared() {
			return s
		}
	}
	return nil
}

// conditionOfAct returns what decides, after a place, whether the act is
// reached. It fails unless that is known there already.
func (r *race) conditionOfAct(from place, field *types.Var) (string, bool) {
	var terms []string
	add := func(test *ast.IfStmt, negate bool) bool {
		if e, ok := test.Cond.(*ast.BinaryExpr); ok && r.variable(e.X) == field && r.Info.Types[e.Y].IsNil() {
			return true // to clear it twice does no harm
		}
		for id := range every[*ast.Ident](test.Cond) {
			if v := r.variable(id); v != nil && (!isLocal(v) || v.Pos() > from.stmt().Pos() || !r.isStable(v, from.stmt().Pos())) {
				return false
			}
		}
		terms = append(terms, condition(test.Cond, negate))
		return test.Init == nil && r.firstEffect([]ast.Stmt{&ast.ExprStmt{X: test.Cond}}, r.isQuery) == nil
	}
	for _, at := range slices.Backward(r.places(r.act, false)) {
		for i, s := range at.list[:at.i+1] {
			test, isTest := s.(*ast.IfStmt)
			switch {
			case s.Pos() < from.stmt().End():
			case i == at.i && isTest && contains(test.Body, r.act):
				if !add(test, false) {
					return "", false
				}
			case i == at.i:
				if slices.ContainsFunc(forkOf(s).branches, func(b ast.Node) bool { return contains(b, r.act) }) {
					return "", false
				}
			case r.mayLeave(s) && !(isTest && test.Else == nil && r.leaves(test.Body.List, s.Pos()) && add(test, true)):
				return "", false
			}
		}
	}
	return strings.Join(terms, " && "), true
}

// condition returns e or its opposite, fit to be an operand of &&.
func condition(e ast.Expr, negate bool) string {
	opposite := map[token.Token]token.Token{token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR}
	switch e := e.(type) {
	case *ast.UnaryExpr:
		if negate && e.Op == token.NOT {
			return condition(e.X, false)
		}
	case *ast.BinaryExpr:
		if op, ok := opposite[e.Op]; ok && negate {
			return types.ExprString(&ast.BinaryExpr{X: e.X, Op: op, Y: e.Y})
		}
		if negate || e.Op == token.LOR {
			return not(negate) + "(" + types.ExprString(e) + ")"
		}
	}
	return not(negate) + types.ExprString(e)
}
