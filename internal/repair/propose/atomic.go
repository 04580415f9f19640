package propose

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// An atomicOp is a call of a function or a method of an atomic package.
type atomicOp struct {
	*ast.CallExpr
	op     string // Load, Store, Add, Swap or CompareAndSwap
	target ast.Expr
	args   []ast.Expr
	format string // of such a call, up to its arguments; takes the op
}

func (p *Package) atomic(call *ast.CallExpr) *atomicOp {
	fn := typeutil.StaticCallee(p.Info, call)
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if fn == nil || !ok || fn.Pkg().Name() != "atomic" {
		return nil
	}
	for _, op := range []string{"Load", "Store", "Add", "Swap", "CompareAndSwap"} {
		suffix, ok := strings.CutPrefix(fn.Name(), op)
		switch {
		case !ok:
		case fn.Signature().Recv() != nil:
			return &atomicOp{call, op, sel.X, call.Args, types.ExprString(sel.X) + ".%s("}
		case len(call.Args) > 0:
			return &atomicOp{call, op, call.Args[0], call.Args[1:], types.ExprString(sel.X) + ".%s" + suffix + "(" + types.ExprString(call.Args[0]) + ", "}
		}
	}
	return nil
}

// spell returns another operation on the same variable.
func (a *atomicOp) spell(op string, args ...string) string {
	return strings.TrimSuffix(strings.Replace(a.format, "%s", op, 1)+strings.Join(args, ", "), ", ") + ")"
}

// atomicIn returns the operation that a statement consists of, or nil.
func (p *Package) atomicIn(s ast.Stmt) *atomicOp {
	if call := callIn(s); call != nil {
		return p.atomic(call)
	}
	return nil
}
