package rewrite

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// Statements returns the list of a block or of a clause, or nil.
func Statements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// opening returns the position after which a block's or clause's list begins.
func opening(block ast.Node) token.Pos {
	switch n := block.(type) {
	case *ast.CaseClause:
		return n.Colon + 1
	case *ast.CommClause:
		return n.Colon + 1
	}
	return block.Pos() + 1
}

// ownLine gives s, and the others in its block, a line each. It returns the
// indentation of s.
func (d *Draft) ownLine(f *File, s ast.Stmt) string {
	path, _ := astutil.PathEnclosingInterval(f.Syntax, s.Pos(), s.End())
	i := slices.IndexFunc(path, func(n ast.Node) bool { return slices.Contains(Statements(n), s) })
	if i < 0 {
		return f.indent(s.Pos())
	}
	block, list := path[i], Statements(path[i])
	indent := f.indent(list[0].Pos())
	if !f.startsLine(list[0].Pos()) {
		indent += f.unit
	}
	breakLine := func(from, to token.Pos, indent string) {
		if gap := f.Text[f.offset(from):f.offset(to)]; !strings.Contains(gap, "\n") {
			from += token.Pos(len(strings.TrimRight(gap, " \t;"))) // keep a comment
			d.splice(f, from, to, "\n", indent)
		}
	}
	from := opening(block)
	for _, s := range list {
		breakLine(from, s.Pos(), indent)
		from = s.End()
	}
	if block, ok := block.(*ast.BlockStmt); ok {
		breakLine(from, block.Rbrace, f.indent(block.Lbrace))
	}
	return indent
}

// Before puts lines before a statement, and before the comment above it.
func (d *Draft) Before(s ast.Stmt, text string) {
	d.in(s.Pos(), func(f *File) { d.splice(f, f.above(s.Pos()), f.above(s.Pos()), text+"\n", d.ownLine(f, s)) })
}

// After puts lines after a statement.
func (d *Draft) After(s ast.Stmt, text string) {
	d.in(s.Pos(), func(f *File) { d.splice(f, f.beyond(s.End()), f.beyond(s.End()), "\n"+text, d.ownLine(f, s)) })
}

// Prepend puts lines at the start of a block or of a clause.
func (d *Draft) Prepend(block ast.Node, text string) {
	if list := Statements(block); len(list) > 0 {
		d.Before(list[0], text)
		return
	}
	d.in(block.Pos(), func(f *File) {
		if b, ok := block.(*ast.BlockStmt); ok && !f.startsLine(b.Rbrace) {
			d.splice(f, b.Rbrace, b.Rbrace, "\n"+Indent(text)+"\n", f.indent(b.Pos()))
			return
		}
		at := f.beyond(opening(block))
		d.splice(f, at, at, "\n"+Indent(text), f.indent(block.Pos()))
	})
}

// Rewrite replaces a statement with lines.
func (d *Draft) Rewrite(s ast.Stmt, text string) {
	d.in(s.Pos(), func(f *File) { d.splice(f, s.Pos(), s.End(), text, d.ownLine(f, s)) })
}

// Delete removes a statement, and leaves the comments around it.
func (d *Draft) Delete(s ast.Stmt) { d.Rewrite(s, hole) }

// Cut removes a run of statements with their comments, and returns them.
func (d *Draft) Cut(first, last ast.Stmt) (text string) {
	d.in(first.Pos(), func(f *File) {
		pos, end := f.above(first.Pos()), f.beyond(last.End())
		text = d.Between(pos, end)
		d.splice(f, pos, end, hole, d.ownLine(f, first))
	})
	return text
}

// SplitAfter ends a function after one of its own statements, and makes the
// rest the body of another, which has the given head.
func (d *Draft) SplitAfter(s ast.Stmt, head string) {
	d.in(s.Pos(), func(f *File) {
		d.splice(f, f.beyond(s.End()), f.beyond(s.End()), "\n}\n\n"+head+"\n"+hole, "")
	})
}

// Enclose moves a run of statements, with their comments, in between two lines.
func (d *Draft) Enclose(first, last ast.Stmt, head, foot string) {
	d.in(first.Pos(), func(f *File) {
		pos, end := f.above(first.Pos()), f.beyond(last.End())
		d.splice(f, pos, end, head+"\n"+Indent(d.Between(pos, end))+"\n"+foot, d.ownLine(f, first))
	})
}

// CutComment removes the comment that follows a statement on its line, and
// returns it with the space before it.
func (d *Draft) CutComment(s ast.Stmt) (text string) {
	d.in(s.Pos(), func(f *File) {
		if end := f.beyond(s.End()); end > s.End() {
			text = " " + strings.TrimSpace(d.Between(s.End(), end))
			d.splice(f, s.End(), end, "", "")
		}
	})
	return text
}
