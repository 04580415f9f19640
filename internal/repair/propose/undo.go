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

// undoGap returns the code that disposes of what was made between the check and
// end, for a caller that is turned away there. It fails if it cannot tell how.
func (r *race) undoGap(end token.Pos) (undo, review string, ok bool) {
	var lines []string
	for _, s := range r.between(r.check, end) {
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
