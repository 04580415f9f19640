package propose

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/repair/rewrite"
	"github.com/closerace/closerace/internal/source"
)

// maxLines bounds the work that a fix may move, or put under a lock.
const maxLines = 15

func (p *Package) lines(from, to token.Pos) int {
	return p.Fset.PositionFor(to, false).Line - p.Fset.PositionFor(from, false).Line
}

// A place is a statement in its list.
type place struct {
	block ast.Node
	list  []ast.Stmt
	i     int
}

func (p place) stmt() ast.Stmt { return p.list[p.i] }

func (p place) rest() []ast.Stmt { return p.list[p.i+1:] }

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// places returns the statements that enclose pos, the innermost first. If
// through is set, it goes on beyond a function literal.
func (p *Package) places(pos token.Pos, through bool) []place {
	var list []place
	for _, n := range p.Files.Path(pos) {
		if literal, ok := n.(*ast.FuncLit); ok && !through && contains(literal.Body, pos) {
			break
		}
		stmts := rewrite.Statements(n)
		if i := slices.IndexFunc(stmts, func(s ast.Stmt) bool { return contains(s, pos) }); i >= 0 && !isClause(stmts[i]) {
			list = append(list, place{n, stmts, i})
		}
	}
	return list
}

func isClause(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

// placeOf returns the innermost statement at pos.
func (p *Package) placeOf(pos token.Pos) (place, bool) {
	if list := p.places(pos, true); len(list) > 0 {
		return list[0], true
	}
	return place{}, false
}

// meet returns the statements of one list that hold a and b, if a is not later.
func (p *Package) meet(a, b token.Pos) (from, to place, ok bool) {
	for _, from := range p.places(a, true) {
		for _, to := range p.places(b, true) {
			if from.block == to.block {
				return from, to, from.i <= to.i
			}
		}
	}
	return from, to, false
}

// enclosing returns the innermost node of a type that holds pos, or nil.
func enclosing[T ast.Node](p *Package, pos token.Pos) (found T) {
	for _, n := range p.Files.Path(pos) {
		if n, ok := n.(T); ok {
			return n
		}
	}
	return found
}

// function returns the type and the body of the function or literal at pos.
func (p *Package) function(pos token.Pos) (*ast.FuncType, *ast.BlockStmt) {
	for _, n := range p.Files.Path(pos) {
		if literal, ok := n.(*ast.FuncLit); ok && contains(literal.Body, pos) {
			return literal.Type, literal.Body
		} else if decl, ok := n.(*ast.FuncDecl); ok {
			return decl.Type, decl.Body
		}
	}
	return nil, nil
}

func (p *Package) isOneFunction(a, b token.Pos) bool {
	_, first := p.function(a)
	_, second := p.function(b)
	return first == second
}

// receiver returns the named receiver of a method, or nil.
func receiver(decl *ast.FuncDecl) *ast.Ident {
	if decl == nil || decl.Recv == nil || len(decl.Recv.List[0].Names) == 0 || decl.Recv.List[0].Names[0].Name == "_" {
		return nil
	}
	return decl.Recv.List[0].Names[0]
}

// frames returns where a step and the calls that lead to it are written, the
// innermost first, as far as the start of its goroutine.
func frames(site interp.Site) []token.Pos {
	var list []token.Pos
	for s := site; s.In != nil && (s == site || !spawns(s.Instr)); s = s.In.Caller {
		if source.IsLocal(s) {
			list = append(list, s.Instr.Pos)
		}
	}
	return list
}

func spawns(in *model.Instr) bool {
	return in.Op == model.Go || in.Func != nil && in.Func.Blocks == nil && in.Func.Effects.Has(model.Spawns)
}

// A fork is a compound statement taken apart.
type fork struct {
	header   []ast.Node // what runs before a branch is chosen
	branches []ast.Node // blocks and clauses
	total    bool       // one of the branches always runs
	loops    bool
}

// forkOf takes a statement apart. A simple one is all header.
func forkOf(s ast.Stmt) fork {
	var f fork
	clauses := func(body *ast.BlockStmt) {
		for _, clause := range body.List {
			switch clause := clause.(type) {
			case *ast.CommClause:
				f.header = append(f.header, clause.Comm)
			case *ast.CaseClause:
				f.total = f.total || clause.List == nil
				for _, e := range clause.List {
					f.header = append(f.header, e)
				}
			}
			f.branches = append(f.branches, clause)
		}
	}
	switch s := s.(type) {
	case *ast.LabeledStmt:
		return forkOf(s.Stmt)
	case *ast.BlockStmt:
		f = fork{branches: []ast.Node{s}, total: true}
	case *ast.IfStmt:
		if s.Else != nil {
			f = forkOf(s.Else)
		}
		f.header, f.branches = append([]ast.Node{s.Init, s.Cond}, f.header...), append([]ast.Node{s.Body}, f.branches...)
	case *ast.SelectStmt:
		f.total = true
		clauses(s.Body)
	case *ast.SwitchStmt:
		f.header = []ast.Node{s.Init, s.Tag}
		clauses(s.Body)
	case *ast.TypeSwitchStmt:
		f.header = []ast.Node{s.Init, s.Assign}
		clauses(s.Body)
	case *ast.ForStmt:
		f = fork{header: []ast.Node{s.Init, s.Cond, s.Post}, branches: []ast.Node{s.Body}, loops: true}
	case *ast.RangeStmt:
		f = fork{header: []ast.Node{s.X}, branches: []ast.Node{s.Body}, loops: true}
	default:
		f.header = []ast.Node{s}
	}
	f.header = slices.DeleteFunc(f.header, func(n ast.Node) bool { return n == nil })
	return f
}

// each yields the nodes of a type within n, but for those in function literals.
func each[T ast.Node](n ast.Node) func(yield func(T) bool) {
	return func(yield func(T) bool) {
		more := true
		ast.Inspect(n, func(n ast.Node) bool {
			if n, ok := n.(T); ok && more {
				more = yield(n)
			}
			_, literal := n.(*ast.FuncLit)
			return more && !literal
		})
	}
}

// every yields the nodes of a type within n.
func every[T ast.Node](n ast.Node) func(yield func(T) bool) {
	return func(yield func(T) bool) {
		for n := range ast.Preorder(n) {
			if n, ok := n.(T); ok && !yield(n) {
				return
			}
		}
	}
}

// jumps reports whether s itself returns, or goes to a statement before start.
func (p *Package) jumps(s ast.Stmt, start token.Pos) bool {
	branch, ok := s.(*ast.BranchStmt)
	if !ok {
		_, returns := s.(*ast.ReturnStmt)
		return returns
	}
	if branch.Label != nil {
		return branch.Tok == token.GOTO || p.Info.Uses[branch.Label].Pos() < start
	}
	for _, n := range p.Files.Path(s.Pos()) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return n.Pos() < start
		case *ast.SelectStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
			if branch.Tok != token.CONTINUE {
				return n.Pos() < start
			}
		}
	}
	return false
}

// leaves reports whether a list ends by jumping out of the code from start on.
func (p *Package) leaves(list []ast.Stmt, start token.Pos) bool {
	if len(list) == 0 {
		return false
	}
	last := list[len(list)-1]
	if call := callIn(last); call != nil && p.builtin(call) == "panic" {
		return true
	}
	return p.jumps(last, start)
}

// mayLeave reports whether any path jumps out of the statements.
func (p *Package) mayLeave(list ...ast.Stmt) bool {
	for _, outer := range list {
		for s := range each[ast.Stmt](outer) {
			if p.jumps(s, outer.Pos()) {
				return true
			}
		}
	}
	return false
}

// callIn returns the call that a statement consists of, or nil.
func callIn(s ast.Stmt) *ast.CallExpr {
	if s, ok := s.(*ast.ExprStmt); ok {
		call, _ := ast.Unparen(s.X).(*ast.CallExpr)
		return call
	}
	return nil
}
