package propose

import (
	"fmt"
	"go/ast"
	"go/types"
)

// detach takes the resource out of its field before the unlock, so that the
// rival makes a new one, and still tears it down outside the lock.
func detach(r *race) []Proposal {
	call, held := r.actCall(), r.heldAt(r.check)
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
		cond, ok := r.conditionOf(r.act, after, field)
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
		if decl := enclosing[*ast.FuncDecl](r.Package, pos); decl != nil {
			bodies = append(bodies, r.withCallees(decl)...)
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
	for _, s := range r.between(r.check, r.act) {
		if op := r.lockOp(s); op != nil && op.expr == lock && !op.deferred && !op.takes() && !op.shared() {
			return s
		}
	}
	return nil
}
