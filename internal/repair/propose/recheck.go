package propose

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/closerace/closerace/internal/model"
)

// recheck tests again under the lock that the act takes, or takes one for both.
// What lies between the first check and the act stays unlocked.
func recheck(r *race) []Proposal {
	var list []Proposal
	for _, g := range r.gates() {
		if p, ok := r.recheckUnder(g); ok {
			list = append(list, p)
		}
	}
	return list
}

func (r *race) recheckUnder(g gate) (Proposal, bool) {
	s := r.section(g, r.act)
	p := Proposal{Draft: s.Draft, Message: fmt.Sprintf("Check again, with %s held, before %s", g.expr, r.actName())}
	at, ok := r.placeOf(r.act)
	guard := r.guard(s.Draft, &g)
	if !ok || guard == nil {
		return p, false
	}
	open, act := r.holder(r.act, g.expr), ""
	switch start, text := r.cutFromGoroutine(s); {
	case start != nil:
		at, _ = r.placeOf(start.Pos())
		open, act = nil, text
	case open != nil && open.stmt.Pos() > r.check && open.shared() == g.shared:
		at, _ = r.placeOf(open.stmt.Pos())
	case open != nil || !isSimple(at.stmt()) && !isSend(at.stmt()):
		return p, false
	}
	undo, review, ok := r.undoGap(at.stmt().Pos())
	if p.Review = review; !ok {
		return p, false
	}
	if guard.refusal == nil {
		return p, open != nil && undo == "" && r.encloseAgain(s, guard, at) && r.install(s.Draft, g, 0, 0)
	}
	refuse, ok := r.refuse(s.Draft, guard, at.stmt().Pos())
	undo = strings.TrimSpace(r.releases(at.stmt().Pos()) + "\n" + undo)
	switch {
	case open != nil && len(at.rest()) > 0 && s.op(at.rest()[0]) != nil && s.op(at.rest()[0]).deferred:
		s.After(at.rest()[0], guard.around(undo, refuse))
	case open != nil:
		s.After(at.stmt(), guard.around(g.unlock(), undo, refuse))
	case act != "":
		s.Before(at.stmt(), strings.Join([]string{g.lock(), guard.around(g.unlock(), undo, refuse), act, g.unlock()}, "\n"))
	default:
		s.Before(at.stmt(), g.lock()+"\n"+guard.around(g.unlock(), undo, refuse))
		s.enter(at.stmt())
		s.After(at.stmt(), g.unlock())
	}
	return p, ok && r.install(s.Draft, g, 0, 0)
}

func isSend(s ast.Stmt) bool {
	_, ok := s.(*ast.SendStmt)
	return ok
}

// encloseAgain repeats an enclosing guard around the critical section that
// opens at a place, if nothing comes after that section.
func (r *race) encloseAgain(s *section, guard *guard, open place) bool {
	body := open.rest()
	if len(body) < 2 || open.block != ast.Node(guard.stmt.(*ast.IfStmt).Body) {
		return false
	}
	if s.op(body[0]) != nil {
		body = body[1:]
	} else if s.op(body[len(body)-1]) != nil {
		body = body[:len(body)-1]
	} else {
		return false
	}
	s.Enclose(body[0], body[len(body)-1], guard.head, guard.foot)
	return true
}

// undoGap returns the code that disposes of what was made between the check and
// end, for a caller that is turned away there. It fails if it cannot tell how.
func (r *race) undoGap(end token.Pos) (undo, review string, ok bool) {
	var lines []string
	for _, s := range r.gap(end) {
		effect := r.firstEffect([]ast.Stmt{s}, r.isQuiet)
		if r.storesShared(s) && !contains(s, r.check) {
			return "", "", false
		}
		if effect == nil {
			continue
		}
		call, isCall := effect.(*ast.CallExpr)
		if !isCall || r.atomic(call) != nil || r.builtin(call) != "" {
			return "", "", false
		}
		review = cmp.Or(review, fmt.Sprintf("a caller can now be turned away after %s: check that all it did is undone", r.describe(effect)))
		for _, v := range r.written(s) {
			if !isLocal(v) || isPlain(v.Type()) || contains(s, v.Parent().Pos()) {
				continue
			}
			disposal := r.disposal(v)
			if disposal == "" {
				return "", "", false
			}
			lines = append(lines, disposal)
		}
	}
	slices.Reverse(lines)
	return strings.Join(slices.Compact(lines), "\n"), review, true
}

// gap returns the statements that run from the check up to end, but for the
// branches that leave on the way.
func (r *race) gap(end token.Pos) []ast.Stmt {
	var list []ast.Stmt
	for _, at := range slices.Backward(r.places(end, false)) {
		for i, s := range at.list[:at.i] {
			if s.End() <= r.check {
				continue
			}
			if test, ok := s.(*ast.IfStmt); ok && test.Init != nil && r.refusalAt(place{at.block, at.list, i}) != nil {
				list = append(list, &ast.IfStmt{If: test.If, Init: test.Init, Cond: test.Cond, Body: &ast.BlockStmt{Lbrace: test.Body.Lbrace, Rbrace: test.Body.Rbrace}})
			} else if r.refusalAt(place{at.block, at.list, i}) == nil {
				list = append(list, s)
			}
		}
	}
	return list
}

// isPlain reports whether a value of the type cannot stand for a resource.
func isPlain(t types.Type) bool {
	if slice, ok := t.Underlying().(*types.Slice); ok {
		return types.Identical(slice.Elem(), types.Typ[types.Byte])
	}
	basic, ok := t.Underlying().(*types.Basic)
	return isError(t) || ok && basic.Info()&(types.IsBoolean|types.IsString) != 0
}

// disposal returns the call that tears v down: the one that the rival makes for
// each value of its type, or else v's only method that is named for that.
func (r *race) disposal(v *types.Var) string {
	for _, pos := range frames(r.Write) {
		decl := enclosing[*ast.FuncDecl](r.Package, pos)
		if decl == nil {
			continue
		}
		names := renaming{}
		if theirs, ours := receiver(decl), receiver(enclosing[*ast.FuncDecl](r.Package, r.act)); theirs != nil && ours != nil && r.structOf(theirs) == r.structOf(ours) {
			names[r.variable(theirs)] = ours.Name
		}
		for sweep := range every[*ast.RangeStmt](decl) {
			for _, e := range []ast.Expr{sweep.Key, sweep.Value} {
				if item := r.variable(e); item != nil && types.Identical(item.Type(), v.Type()) {
					names[item] = v.Name()
					for call := range each[*ast.CallExpr](sweep.Body) {
						sel, ok := call.Fun.(*ast.SelectorExpr)
						if text, fits := r.translate(r.NewDraft(), call, names, none); ok && fits && model.IsTeardown(sel.Sel.Name) && r.mentions(call, item) {
							return discard(r.Info.TypeOf(call), text)
						}
					}
				}
			}
		}
	}
	var found []string
	for method := range types.NewMethodSet(v.Type()).Methods() {
		if sig := method.Type().(*types.Signature); model.IsTeardown(method.Obj().Name()) && sig.Params().Len() == 0 && sig.Results().Len() <= 1 {
			text := v.Name() + "." + method.Obj().Name() + "()"
			if sig.Results().Len() == 1 {
				text = discard(sig.Results().At(0).Type(), text)
			}
			if method.Obj().Name() == "Close" {
				return text
			}
			found = append(found, text)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// discard says in code that a call's error is of no use.
func discard(result types.Type, call string) string {
	if isError(result) {
		return "_ = " + call
	}
	return call
}
