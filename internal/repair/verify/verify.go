// Package verify decides whether a change to a package may be offered as a fix.
//
// The changed package is type-checked and modelled in memory, and compared with
// the original in two ways. A walk of every path shows how each uses its locks.
// A search of schedules, over just the types concerned, shows their races, hangs
// and panics. Whatever the original does too is not held against the change.
package verify

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/lower"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/repair/rewrite"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/source"
)

// A Package is a package before or after a change.
type Package struct {
	in     lower.Input
	model  *model.Package
	funcs  []*model.Func // those written in the package, literals too
	splits []*model.Func // those of them that a change has split from another

	locking  *survey
	searches map[string]*search
}

// New returns the package that changes are compared with.
func New(in lower.Input, m *model.Package) *Package {
	p := &Package{in: in, model: m, searches: map[string]*search{}}
	roots := slices.Clone(m.Funcs)
	for _, t := range m.Types {
		for _, method := range t.Methods {
			roots = append(roots, method.Func)
		}
	}
	for f := range reachable(append(roots, m.Exports...)...) {
		if f.Source != nil && f.Blocks != nil {
			p.funcs = append(p.funcs, f)
		}
	}
	return p
}

// A Change is a package with an edit that type-checks and keeps its locks sound.
type Change struct {
	// Review says what the change puts at risk. It is empty if nothing.
	Review string

	before, after *Package
	edited        []string // the declarations that differ, as hostOf names them
}

// Change makes the cheap checks of an edit. The error says why it fails them.
func (p *Package) Change(changes []rewrite.Change) (*Change, error) {
	in, err := reload(p.in, changes)
	if err != nil {
		return nil, fmt.Errorf("it does not compile: %w", err)
	}
	c := &Change{before: p, after: New(in, lower.Package(in))}
	c.adoptSplits()
	edited := map[string]bool{}
	for _, change := range changes {
		old := map[string]bool{}
		for _, text := range functions(p.in.Fset, change.Syntax, change.Text) {
			old[text] = true
		}
		file := in.Files[slices.Index(p.in.Files, change.Syntax)]
		for pos, text := range functions(in.Fset, file, change.New) {
			if old[text] {
				continue
			}
			i := slices.IndexFunc(c.after.funcs, func(f *model.Func) bool { return f.Source.Pos == pos })
			if i < 0 {
				return nil, fmt.Errorf("it changes a function that has no model")
			}
			edited[hostOf(c.after.funcs[i])] = true
		}
	}
	c.edited = slices.Sorted(maps.Keys(edited))
	c.Review, err = c.compareLocks()
	return c, err
}

// functions returns the code of a file's functions, by the position of their
// names. Spacing is left out, as gofmt may have aligned a neighbour anew.
func functions(fset *token.FileSet, file *ast.File, text string) map[token.Pos]string {
	code, offset := map[token.Pos]string{}, fset.File(file.FileStart).Offset
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			code[fn.Name.Pos()] = strings.Join(strings.Fields(text[offset(fn.Pos()):offset(fn.End())]), " ")
		}
	}
	return code
}

// Removes makes the costly checks: the races are gone, and no new race, hang or
// panic has come. The error says which fails.
func (c *Change) Removes(races ...*rules.Race) error {
	scope := scope{edited: c.edited}
	for _, r := range races {
		scope.types = append(scope.types, typeName(r.Type))
		for _, site := range []interp.Site{r.Act, r.Write} {
			if site = source.Written(site); source.IsLocal(site) {
				scope.rivals = append(scope.rivals, hostOf(site.In.Func))
			}
		}
	}
	for _, f := range c.after.funcs {
		if slices.Contains(c.edited, hostOf(f)) {
			scope.types = append(scope.types, f.Source.Host.Recv)
		}
	}
	scope.types = slices.Compact(slices.Sorted(slices.Values(scope.types)))

	// The original is searched again because a search of a few types spends its
	// budget otherwise, and a race that it misses there would seem to be gone.
	before := c.before.search(scope)
	allowed := maps.Clone(before.races)
	for _, r := range races {
		key := c.before.keyOf(r)
		if allowed[key]--; allowed[key] < 0 {
			return fmt.Errorf("the search of its type alone does not show the race")
		}
	}
	after := c.after.search(scope)
	for _, key := range slices.Sorted(maps.Keys(after.races)) {
		switch {
		case after.races[key] <= allowed[key]:
		case before.races[key] > 0:
			return fmt.Errorf("the race remains")
		default:
			return fmt.Errorf("it leaves a race: %s", key)
		}
	}
	news := added(before.harms, after.harms)
	// The rules may miss what is left of a race. Only another race excuses its harm.
	for _, r := range races {
		if h, ok := after.persists(r); ok && len(after.races) == 0 {
			news = append(news, h)
		}
	}
	if len(news) > 0 {
		return fmt.Errorf("with it, %s", slices.MinFunc(news, func(a, b harm) int { return strings.Compare(a.String(), b.String()) }))
	}
	return nil
}

// added returns the members of after that before lacks, in no order.
func added[T comparable](before, after map[T]bool) []T {
	return slices.DeleteFunc(slices.Collect(maps.Keys(after)), func(key T) bool { return before[key] })
}

// adoptSplits gives each new Locked function the title of the one that it was
// split from, so that the two count as one.
func (c *Change) adoptSplits() {
	for _, f := range c.after.funcs {
		whole, ok := strings.CutSuffix(f.Source.Title, "Locked")
		titled := func(title string) int {
			return slices.IndexFunc(c.before.funcs, func(old *model.Func) bool { return strings.EqualFold(old.Source.Title, title) })
		}
		if ok && titled(f.Source.Title) < 0 && titled(whole) >= 0 {
			f.Source.Title = c.before.funcs[titled(whole)].Source.Title
			c.after.splits = append(c.after.splits, f)
		}
	}
}

// hostOf names the declaration that f is written in.
func hostOf(f *model.Func) string {
	if f.Source == nil {
		return f.Name
	}
	return f.Source.Host.Source.Title
}

// reachable yields the roots and the functions that they call or refer to.
func reachable(roots ...*model.Func) func(yield func(*model.Func) bool) {
	return func(yield func(*model.Func) bool) {
		seen := map[*model.Func]bool{nil: true}
		for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			if seen[f] {
				continue
			}
			if seen[f] = true; !yield(f) {
				return
			}
			for in := range f.Instrs {
				if in.Func != nil {
					queue = append(queue, in.Func, implementation(in))
				}
			}
			for _, k := range f.Consts {
				queue = append(queue, k.Func)
			}
		}
	}
}

// implementation returns the one method in sight that an interface call reaches.
func implementation(in *model.Instr) *model.Func {
	if in.Flags.Has(model.Invoke) && in.Type != nil && in.Type.Sole != nil {
		if method := in.Type.Sole.Method(in.Func.Base); method != nil {
			return method.Func
		}
	}
	return nil
}
