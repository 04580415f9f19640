package propose

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"

	"github.com/closerace/closerace/internal/repair/rewrite"
	"github.com/closerace/closerace/internal/source"
)

// closeOnce replaces a poll of a channel, and its close, with a sync.Once.
func closeOnce(r *race) []Proposal {
	at, ok := r.placeOf(r.check)
	act, found := r.placeOf(r.act)
	if !ok || !found {
		return nil
	}
	poll, ok := at.stmt().(*ast.SelectStmt)
	call := callIn(act.stmt())
	if !ok || len(poll.Body.List) != 2 || !slices.ContainsFunc(poll.Body.List, isDefault) || call == nil || r.builtin(call) != "close" {
		return nil
	}
	// The second caller must have nothing to do but what the first goes on to do.
	d, refused, after := r.NewDraft(), "", at.rest()
	for _, clause := range poll.Body.List {
		body := rewrite.Statements(clause)
		switch {
		case !isDefault(clause) && d.Text(clause.(*ast.CommClause).Comm) != "<-"+d.Text(call.Args[0]), len(body) > 1:
			return nil
		case !isDefault(clause) && len(body) == 1:
			refused = d.Text(body[0])
		case isDefault(clause) && len(body) == 0 && len(after) > 0 && after[0] == act.stmt():
			after = after[1:]
			d.Delete(act.stmt())
		case isDefault(clause) && (len(body) == 0 || body[0] != act.stmt()):
			return nil
		}
	}
	_, body := r.function(r.check)
	ends := at.block == ast.Node(body) && (len(after) == 0 && refused == "return" || len(after) == 1 && d.Text(after[0]) == refused)
	if refused != "" && !ends || r.countComments(poll.Pos(), poll.End()) > 0 {
		return nil
	}
	once, ok := r.addLatch(d, call.Args[0], "Once", "sync", "Once")
	if !ok {
		return nil
	}
	d.Rewrite(poll, once+".Do(func() { "+d.Text(call)+" })")
	return []Proposal{{Draft: d, Message: "Close " + d.Text(call.Args[0]) + " through a sync.Once"}}
}

// addLatch declares a variable beside a resource that is torn down only once,
// and returns the expression for it.
func (p *Package) addLatch(d *rewrite.Draft, resource ast.Expr, suffix, pkg, typ string) (string, bool) {
	v := p.variable(resource)
	if !p.isPath(resource) || isLocal(v) || p.isRenewed(v) {
		return "", false
	}
	var owner *types.TypeName
	prefix := ""
	if sel, ok := resource.(*ast.SelectorExpr); ok {
		if owner, prefix = p.structOf(sel.X), types.ExprString(sel.X)+"."; owner == nil {
			return "", false
		}
	}
	name := p.memberName(owner, v.Name()+suffix)
	return prefix + name, p.declare(d, owner, v, name, pkg, typ)
}

// claimTeardown lets only the first caller through to a teardown that backing
// out would repeat, which makes backing out harmless.
func claimTeardown(r *race) []Proposal {
	site := source.Written(r.Again)
	at, ok := r.placeOf(site.Instr.Pos)
	call := enclosing[*ast.CallExpr](r.Package, site.Instr.Pos)
	if !source.IsLocal(site) || !ok || call == nil || !isSimple(at.stmt()) {
		return nil
	}
	resource := r.resourceOf(call)
	if resource == nil {
		return nil
	}
	message := "Let only the first caller reach " + r.describe(call)
	var list []Proposal
	// To extend the condition keeps all that it guards together.
	if test := enclosing[*ast.IfStmt](r.Package, at.block.Pos()); test != nil && at.block == ast.Node(test.Body) && test.Else == nil {
		list = r.claimIn(test, resource, false, message)
	}
	d := r.NewDraft()
	if once, ok := r.addLatch(d, resource, "Once", "sync", "Once"); ok {
		d.Rewrite(at.stmt(), once+".Do(func() { "+d.Text(at.stmt())+" })")
		list = append(list, Proposal{Draft: d, Message: message})
	}
	return list
}

// claimLatch adds a flag that only one closer can swap, for a closer whose own
// flag cannot be set until later.
func claimLatch(r *race) []Proposal {
	guard, call := r.guard(r.NewDraft(), nil), enclosing[*ast.CallExpr](r.Package, r.act)
	if guard == nil || guard.inner || call == nil || r.resourceOf(call) == nil {
		return nil
	}
	// A closer that can give up on the way must be able to try again.
	test, ok := guard.stmt.(*ast.IfStmt)
	for _, at := range r.places(r.act, false) {
		ok = ok && !slices.ContainsFunc(at.list[:at.i], func(s ast.Stmt) bool { return s.Pos() > test.Pos() && r.mayLeave(s) })
	}
	if !ok || test.Init != nil {
		return nil
	}
	return r.claimIn(test, r.resourceOf(call), guard.refusal != nil, "Let only the first caller reach "+r.describe(call))
}

// claimIn extends a condition, so that only one caller ever gets past it.
func (r *race) claimIn(test *ast.IfStmt, resource ast.Expr, refuses bool, message string) []Proposal {
	d, join := r.NewDraft(), " && "
	flag, ok := r.addLatch(d, resource, "Claimed", "sync/atomic", "Bool")
	if !ok || version.Compare(r.goVersion(), "go1.19") < 0 || !refuses && isDisjunction(test.Cond) {
		return nil
	}
	if refuses {
		join = " || !"
	}
	d.Splice(test.Cond.End(), test.Cond.End(), join+flag+".CompareAndSwap(false, true)")
	return []Proposal{{Draft: d, Message: message}}
}

func isDisjunction(e ast.Expr) bool {
	binary, ok := e.(*ast.BinaryExpr)
	return ok && binary.Op == token.LOR
}

// goVersion returns the oldest Go that the package promises to build with.
func (p *Package) goVersion() string {
	if v := p.Pkg.GoVersion(); v != "" {
		return v
	}
	return "go1.16" // what the go command takes a module without a version for
}

// resourceOf returns the variable that a call tears down, or nil.
func (p *Package) resourceOf(call *ast.CallExpr) ast.Expr {
	sel, isSelector := call.Fun.(*ast.SelectorExpr)
	switch {
	case p.builtin(call) == "close":
		return call.Args[0]
	case p.isPath(call.Fun):
		return call.Fun
	case isSelector && p.isPath(sel.X):
		return sel.X
	}
	return nil
}
