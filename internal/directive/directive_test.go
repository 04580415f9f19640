package directive

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

var known = []string{"one", "two"}

func TestParse(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"closerace:ignore one why", "one"},
		{" closerace:ignore\tone\twhy", "one"},
		{"closerace:ignore one,two why", "one,two"},
		{"closerace:ignore one, two // why", "one,two"},
		{"closerace:ignore one,one 理由", "one"},
		{"closerace:ignore one", "gives no reason"},
		{"closerace:ignore one // --", "gives no reason"},
		{"closerace:ignore", "names no check"},
		{"closerace:ignore // why", "names no check"},
		{"closerace:ignore one,three why", `names an unknown check "three"`},
		{"closerace:ignore all why", `names an unknown check "all"`},
		{"closerace:ignored one why", "is not a directive that closerace knows"},
		{"nolint:closerace", "nolint"},
		{" nolint:errcheck, CloseRace // why", "nolint"},
		{"nolint:errcheck // not closerace", "nothing"},
		{"nolint:closeracer", "nothing"},
		{"nolint", "nothing"},
		{" closerace: a message", "nothing"},
		{" see closerace:ignore", "nothing"},
	} {
		var got string
		switch d := parse(test.text, known); {
		case d == nil:
			got = "nothing"
		case d.Nolint:
			got = "nolint"
		case d.Flaw != "":
			got = d.Flaw
		default:
			got = strings.Join(d.Checks, ",")
		}
		if got != test.want {
			t.Errorf("//%s: got %s, want %s", test.text, got, test.want)
		}
	}
}

// In these, each call of hit is covered, and no call of miss.
var scopes = []string{
	"package p\nfunc f() {\nmiss()\nhit() //closerace:ignore one why\nmiss()\n}",
	"package p\nfunc f() {\n//closerace:ignore one why\nhit()\nmiss()\n}",
	"package p\nfunc f() {\n//closerace:ignore one why,\n// at some length\n//closerace:ignore two why\nhit()\n}",
	"package p\nfunc f() {\nmiss() // a remark\n//closerace:ignore one why\nhit()\n}",
	"package p\nfunc f() {\n//closerace:ignore one why\n\nmiss()\n}",
	"package p\nfunc f() {\nmiss() //closerace:ignore two why\nmiss() //closerace:ignore one\n}",
	"package p\nfunc f() {\nhit() // a remark //closerace:ignore one why\n}",
	"package p\nfunc f() {\nif x {\n} //closerace:ignore one why\nmiss()\n}",
	"package p\nfunc f() {\n//closerace:ignore one why\nx := g(\nhit(),\nfunc() {\nmiss()\n})\n}",
	"package p\nfunc f() {\n//closerace:ignore one why\nif hit() {\nmiss()\n}\n}",
	"package p\nfunc f() {\n//nolint:closerace\nif x {\nhit()\n}\nmiss()\n}",
	"package p\n//closerace:ignore one why\n// f is documented.\nfunc f() {\ngo func() {\nhit()\n}()\n}\nfunc g() { miss() }",
	"package p\nfunc f() { //closerace:ignore one why\nhit()\n}\nfunc g() { miss() }",
	"package p\n// An example:\n//\n//\tg() //closerace:ignore one why\nfunc f() { miss() }",
	"package p\nfunc f() { miss(`//closerace:ignore one why`) /*closerace:ignore one why*/ }",
	"//nolint:closerace\npackage p\nfunc f() {\nhit()\n}",
	"//closerace:ignore one why\npackage p\nfunc f() {\nmiss()\n}",
	"package p\r\nfunc f() {\r\n//closerace:ignore one why\r\nhit()\r\nmiss()\r\n}",
	"package p\nfunc f() {\n//line x.y:1\nhit() //closerace:ignore one why\n//line x.y:1\nmiss()\n}",
}

func TestScope(t *testing.T) {
	for _, src := range scopes {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", src, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		found := Find(fset, file, known)
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && (id.Name == "hit" || id.Name == "miss") {
				if covered := slices.ContainsFunc(found, func(d *Directive) bool { return d.Covers("one", id.Pos()) }); covered != (id.Name == "hit") {
					t.Errorf("%s: covered is %v in\n%s", fset.PositionFor(id.Pos(), false), covered, src)
				}
			}
		}
	}
}

// Whatever the file, only a sound directive covers anything.
func FuzzFind(f *testing.F) {
	for _, src := range scopes {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", src, parser.ParseComments)
		if err != nil {
			return
		}
		for _, d := range Find(fset, file, known) {
			if d.Flaw == "" && !d.Nolint && len(d.Checks) == 0 {
				t.Errorf("%+v has neither a check nor a flaw", d)
			}
			for n := range ast.Preorder(file) {
				if d.Covers("one", n.Pos()) && d.Flaw != "" || d.Covers("other", n.Pos()) && !d.Nolint {
					t.Errorf("%+v covers too much", d)
				}
			}
		}
	})
}
