package propose

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/closerace/closerace/internal/repair/rewrite"
)

// unused returns name, with a number if that is taken.
func unused(name string, taken func(string) bool) string {
	for n, base := 2, name; taken(name) || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; n++ {
		name = fmt.Sprint(base, n)
	}
	return name
}

// localName returns a name for a new variable in the declaration at pos.
func (p *Package) localName(pos token.Pos, name string) string {
	decl := enclosing[ast.Decl](p, pos)
	return unused(unexported(name), func(name string) bool {
		for id := range every[*ast.Ident](decl) {
			if obj := p.Info.ObjectOf(id); id.Name == name && (obj == nil || obj.Parent() != nil) {
				return true
			}
		}
		return false
	})
}

// memberName returns a name for a new field or method of t or, if t is nil, for
// a new member of the package.
func (p *Package) memberName(t *types.TypeName, name string) string {
	return unused(unexported(name), func(name string) bool {
		if t == nil {
			return p.Pkg.Scope().Lookup(name) != nil
		}
		obj, index, _ := types.LookupFieldOrMethod(t.Type(), true, p.Pkg, name)
		return obj != nil || index != nil
	})
}

func unexported(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToLower(first)) + name[size:]
}

// A renaming gives the text that stands for some variables in another place.
type renaming map[*types.Var]string

// translate returns the text of n with variables renamed. It fails if n names a
// local variable that is neither renamed, nor declared in n, nor accepted by keep.
func (p *Package) translate(d *rewrite.Draft, n ast.Node, names renaming, keep func(*types.Var) bool) (string, bool) {
	var text strings.Builder
	whole, done := d.Text(n), 0
	for id := range every[*ast.Ident](n) {
		v := p.variable(id)
		if name, ok := names[v]; ok {
			at := len(d.Between(n.Pos(), id.End())) - len(id.Name)
			if at < done {
				return "", false // the file cannot be read
			}
			text.WriteString(whole[done:at] + name)
			done = at + len(id.Name)
		} else if isLocal(v) && !contains(n, v.Pos()) && !keep(v) {
			return "", false
		}
	}
	return text.String() + whole[done:], true
}

func none(*types.Var) bool { return false }

// receiverAs renames the receiver of a method to what a call passes for it.
func (p *Package) receiverAs(decl *ast.FuncDecl, call *ast.CallExpr) renaming {
	sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if recv := receiver(decl); ok && recv != nil {
		return renaming{p.variable(recv): types.ExprString(sel.X)}
	}
	return nil
}

// structOf returns the package's struct type that e is or points to, or nil.
func (p *Package) structOf(e ast.Expr) *types.TypeName {
	t := p.Info.TypeOf(e)
	if t == nil || p.Info.Types[e].IsType() {
		return nil
	}
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() != p.Pkg {
		return nil
	}
	if _, ok := named.Underlying().(*types.Struct); !ok {
		return nil
	}
	return named.Origin().Obj()
}

// isPath reports whether e is a variable, or a chain of fields from one.
func (p *Package) isPath(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		v := p.variable(e)
		return v != nil && !v.IsField()
	case *ast.SelectorExpr:
		return p.variable(e) != nil && p.isPath(e.X)
	}
	return false
}

// objects returns the expressions for structs of the package that the statement
// at pos works on, the shortest first, and then the receiver.
func (p *Package) objects(pos token.Pos) []ast.Expr {
	at, ok := p.placeOf(pos)
	if !ok {
		return nil
	}
	var list []ast.Expr
	for _, n := range forkOf(at.stmt()).header {
		for sel := range each[*ast.SelectorExpr](n) {
			if p.isPath(sel.X) && p.structOf(sel.X) != nil {
				list = append(list, sel.X)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b ast.Expr) int { return int(a.End()-a.Pos()) - int(b.End()-b.Pos()) })
	if recv := receiver(enclosing[*ast.FuncDecl](p, pos)); recv != nil && p.structOf(recv) != nil {
		list = append(list, recv)
	}
	return list
}

// declare adds a field to t or, if t is nil, a variable to the package beside
// near. Its type is from a standard package. It reports false if a value of t
// is copied, as the new field must not be.
func (p *Package) declare(d *rewrite.Draft, t *types.TypeName, near *types.Var, name, pkg, typ string) bool {
	if t == nil {
		decl := enclosing[*ast.GenDecl](p, near.Pos())
		if decl != nil {
			d.AddDecl(decl, fmt.Sprintf("var %s %s%s", name, d.Import(decl.Pos(), pkg), typ))
		}
		return decl != nil
	}
	spec := enclosing[*ast.TypeSpec](p, t.Pos())
	fields, ok := spec.Type.(*ast.StructType)
	if !ok || p.isCopied(t) {
		return false
	}
	d.AddField(fields, name+" "+d.Import(spec.Pos(), pkg)+typ)
	return true
}

// isCopied reports whether the package passes values of t around.
func (p *Package) isCopied(t *types.TypeName) bool {
	isValue := func(e ast.Expr) bool {
		named, ok := types.Unalias(p.Info.TypeOf(e)).(*types.Named)
		return ok && named.Origin().Obj() == t
	}
	takesValue := func(list *ast.FieldList) bool {
		return list != nil && slices.ContainsFunc(list.List, func(f *ast.Field) bool { return isValue(f.Type) })
	}
	for _, file := range p.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if takesValue(n.Recv) || takesValue(n.Type.Params) {
					return true
				}
			case *ast.AssignStmt:
				if slices.ContainsFunc(n.Rhs, func(e ast.Expr) bool { return p.variable(e) != nil && isValue(e) }) {
					return true
				}
			}
		}
	}
	return false
}
