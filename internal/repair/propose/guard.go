package propose

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/closerace/closerace/internal/repair/rewrite"
)

// A guard is the check, in a form that can be written again at the act.
type guard struct {
	stmt    ast.Stmt
	head    string     // "if closed {" or "select {\ncase <-quit:"
	foot    string     // "}" or "default:\n}"
	refusal []ast.Stmt // nil if the guard encloses the act instead
	inner   bool       // it lies in a callee of the function that acts
}

// around returns the guard with another body.
func (g *guard) around(lines ...string) string {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return g.head + "\n" + rewrite.Indent(strings.Join(lines, "\n")) + "\n" + g.foot
}

// guard finds the check. If g is not nil, the copy is to run under that gate.
func (r *race) guard(d *rewrite.Draft, g *gate) *guard {
	if r.act < r.check {
		return nil
	}
	var names renaming
	stack := frames(r.Read)
	for i := slices.Index(stack, r.check); i >= 0; i-- {
		if found := r.guardAt(d, g, stack[i], names); found != nil {
			return found
		}
		call := enclosing[*ast.CallExpr](r.Package, stack[i])
		if call == nil || r.callee(call) == nil || names != nil {
			break
		}
		if names = r.receiverAs(r.callee(call), call); names == nil {
			names = renaming{}
		}
	}
	return nil
}

// guardAt takes the statement at pos for the check. names is nil in the function
// that acts, and renames the receiver in a callee.
func (r *race) guardAt(d *rewrite.Draft, g *gate, pos token.Pos, names renaming) *guard {
	at, ok := r.placeOf(pos)
	if !ok {
		return nil
	}
	found, copies := &guard{inner: names != nil}, renaming{}
	keep := func(v *types.Var) bool { return !found.inner && r.isStable(v, at.stmt().Pos()) }
	text := func(n ast.Node, names renaming) string {
		out, fine := r.translate(d, n, names, keep)
		for call := range each[*ast.CallExpr](n) {
			fine = fine && (r.computes(call) || r.isQuery(call))
			if g != nil && !found.inner && fine {
				if unlocked, changed := r.withoutLock(d, *g, call); changed {
					out = strings.Replace(out, d.Text(call), unlocked, 1)
				}
			}
		}
		ok = ok && fine
		return out
	}
	// The check may be copied to a variable, and tested a little later.
	if assign, is := at.stmt().(*ast.AssignStmt); is && len(assign.Lhs) == len(assign.Rhs) {
		k := slices.IndexFunc(assign.Rhs, func(e ast.Expr) bool { return contains(e, pos) })
		if k < 0 {
			return nil
		}
		v := r.variable(assign.Lhs[k])
		next := slices.IndexFunc(at.rest(), func(s ast.Stmt) bool { return r.mentions(s, v) })
		if next < 0 {
			return nil
		}
		copies[v] = text(assign.Rhs[k], names)
		at.i += 1 + next
		if test, is := at.stmt().(*ast.IfStmt); is && r.variable(test.Cond) != v {
			if _, binary := assign.Rhs[k].(*ast.BinaryExpr); binary {
				copies[v] = "(" + copies[v] + ")"
			}
		}
	}
	for v, name := range names {
		copies[v] = name
	}
	found.stmt, found.refusal = at.stmt(), r.refusalOf(at.stmt())
	encloses := false
	switch s := at.stmt().(type) {
	case *ast.IfStmt:
		if ok, encloses = ok && s.Else == nil, contains(s.Body, r.act); encloses {
			found.refusal = nil
			found.head, found.foot = "if "+text(conjunct(s.Cond, pos), copies)+" {", "}"
			break
		}
		if found.head, found.foot = "if ", "}"; s.Init != nil {
			keep = func(v *types.Var) bool { return contains(s.Init, v.Pos()) || !found.inner && r.isStable(v, s.Pos()) }
			found.head += text(s.Init, copies) + "; "
		}
		found.head += text(s.Cond, copies) + " {"
	case *ast.SelectStmt:
		if len(s.Body.List) != 2 || !isDefault(s.Body.List[1]) || len(rewrite.Statements(s.Body.List[1])) > 0 {
			return nil
		}
		found.head, found.foot = "select {\ncase "+text(s.Body.List[0].(*ast.CommClause).Comm, copies)+":", "default:\n}"
	default:
		return nil
	}
	if !ok || !encloses && found.refusal == nil {
		return nil
	}
	return found
}

// conjunct returns the part of a chain of && that holds pos, or all of it.
func conjunct(e ast.Expr, pos token.Pos) ast.Expr {
	if both, ok := e.(*ast.BinaryExpr); ok && both.Op == token.LAND && contains(both.Y, pos) {
		return both.Y
	}
	return e
}

// isStable reports whether a variable means at the act what it meant at pos.
func (r *race) isStable(v *types.Var, pos token.Pos) bool {
	_, body := r.function(pos)
	if _, seen := r.Pkg.Scope().Innermost(r.act).LookupParent(v.Name(), r.act); seen != types.Object(v) {
		return false
	}
	return !slices.ContainsFunc(r.stores(body), func(e ast.Expr) bool {
		return r.variable(e) == v && e.Pos() != v.Pos() && pos < e.Pos() && e.Pos() < r.act
	})
}

// refuse returns the code that turns the caller away at a place, as the guard does.
func (r *race) refuse(d *rewrite.Draft, g *guard, at token.Pos) (string, bool) {
	if !r.isOneFunction(r.check, at) {
		return "", false // a return would leave only the literal
	}
	var lines []string
	keep := func(v *types.Var) bool { return contains(g.stmt, v.Pos()) || r.isStable(v, g.stmt.Pos()) }
	last, returns := g.refusal[len(g.refusal)-1].(*ast.ReturnStmt)
	if !g.inner {
		for _, s := range g.refusal {
			text, ok := r.translate(d, s, nil, keep)
			if !ok || !returns && enclosing[*ast.ForStmt](r.Package, s.Pos()) != enclosing[*ast.ForStmt](r.Package, r.act) {
				return "", false
			}
			if r.lockOp(s) == nil {
				lines = append(lines, text)
			}
		}
		return strings.Join(lines, "\n"), true
	}
	// A callee's refusal can be passed on if both return an error.
	sig, _ := r.function(at)
	if !returns || len(last.Results) == 0 || sig.Results == nil {
		return "", false
	}
	for _, field := range sig.Results.List {
		for range max(len(field.Names), 1) {
			lines = append(lines, zero(r.Info.TypeOf(field.Type), d.Text(field.Type)))
		}
	}
	cause, ok := r.translate(d, last.Results[len(last.Results)-1], nil, none)
	lines[len(lines)-1] = cause
	return "return " + strings.Join(lines, ", "), ok && isError(r.Info.TypeOf(sig.Results.List[len(sig.Results.List)-1].Type)) && cause != "nil"
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// zero returns the zero value of a type that is written as text.
func zero(t types.Type, text string) string {
	if _, ok := t.(*types.TypeParam); ok {
		return "*new(" + text + ")"
	}
	switch t := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return text + "{}"
	case *types.Basic:
		switch {
		case t.Info()&types.IsBoolean != 0:
			return "false"
		case t.Info()&types.IsString != 0:
			return `""`
		case t.Info()&types.IsNumeric != 0:
			return "0"
		}
	}
	return "nil"
}
