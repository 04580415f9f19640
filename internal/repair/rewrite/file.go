// Package rewrite edits Go source as text, statement by statement, so that
// whatever it is not asked to change stays byte for byte as it was.
package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/closerace/closerace/internal/source"
)

const byteOrderMark = "\uFEFF"

// ErrGenerated is the error for a file that a program wrote. Its text follows the file's name.
var ErrGenerated = errors.New("is generated, and is left alone")

// Sources reads the files of a package, on demand.
type Sources struct {
	Fset  *token.FileSet
	Files source.Files
	Path  string // of the package
	Read  func(name string) ([]byte, error)

	loaded map[*ast.File]*File
}

// A File is a file as it was analysed.
type File struct {
	Name   string
	Text   string
	Syntax *ast.File

	tok       *token.File
	eol       string // the line end of most lines
	unit      string // one level of indentation
	formatted *bool
}

// file returns the file that contains pos, if it may be edited.
func (s *Sources) file(pos token.Pos) (*File, error) {
	syntax := s.Files.File(pos)
	if syntax == nil {
		return nil, errors.New("the code is in another package")
	}
	if f := s.loaded[syntax]; f != nil {
		return f, nil
	}
	tok := s.Fset.File(pos)
	if source.IsGenerated(syntax) {
		return nil, fmt.Errorf("%s %w", filepath.Base(tok.Name()), ErrGenerated)
	}
	content, err := s.Read(tok.Name())
	if err != nil {
		return nil, err
	}
	if len(content) != tok.Size() {
		return nil, fmt.Errorf("%s has changed since it was parsed", filepath.Base(tok.Name()))
	}
	f := &File{Name: tok.Name(), Text: string(content), Syntax: syntax, tok: tok, eol: "\n", unit: "\t"}
	if 2*strings.Count(f.Text, "\r\n") > strings.Count(f.Text, "\n") {
		f.eol = "\r\n"
	}
	for n := range ast.Preorder(syntax) {
		if f.startsLine(n.Pos()) && f.indent(n.Pos()) != "" {
			f.unit = f.indent(n.Pos())
			break
		}
	}
	if s.loaded == nil {
		s.loaded = map[*ast.File]*File{}
	}
	s.loaded[syntax] = f
	return f, nil
}

// Format returns text as gofmt lays it out, with the file's own line ends and
// byte-order mark. If the file was not gofmt-clean, text is returned as it is.
func (f *File) Format(text string) string {
	if f.formatted == nil {
		f.formatted = new(f.gofmt(f.Text) == f.Text)
	}
	if *f.formatted {
		if formatted := f.gofmt(text); formatted != "" {
			return formatted
		}
	}
	return text
}

// gofmt returns "" if text does not parse.
func (f *File) gofmt(text string) string {
	body := strings.TrimPrefix(text, byteOrderMark)
	out, err := format.Source([]byte(strings.ReplaceAll(body, f.eol, "\n")))
	if err != nil {
		return ""
	}
	return text[:len(text)-len(body)] + strings.ReplaceAll(string(out), "\n", f.eol)
}

func (f *File) offset(pos token.Pos) int { return f.tok.Offset(pos) }

func (f *File) line(pos token.Pos) int { return f.tok.PositionFor(pos, false).Line }

// lead returns the text between the start of pos's line and pos.
func (f *File) lead(pos token.Pos) string {
	before := f.Text[:f.offset(pos)]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func (f *File) startsLine(pos token.Pos) bool { return strings.TrimSpace(f.lead(pos)) == "" }

// indent returns the indentation of pos's line.
func (f *File) indent(pos token.Pos) string {
	lead := f.lead(pos)
	return lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
}

// above returns the start of the comment that lies just above pos, or else pos.
// A line directive is no part of that comment: it must stay at the margin.
func (f *File) above(pos token.Pos) token.Pos {
	for _, group := range f.Syntax.Comments {
		for i := len(group.List) - 1; i >= 0 && group.Pos() < pos; i-- {
			c := group.List[i]
			if f.line(c.End())+1 == f.line(pos) && f.startsLine(c.Pos()) && f.startsLine(pos) && f.indent(c.Pos()) == f.indent(pos) {
				pos = c.Pos()
			}
		}
	}
	return pos
}

// beyond returns the end of the comments that follow pos on its line, or else pos.
func (f *File) beyond(pos token.Pos) token.Pos {
	rest, _, _ := strings.Cut(f.Text[f.offset(pos):], "\n")
	text := strings.TrimSpace(rest)
	if strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") && strings.Index(text, "*/") == len(text)-len("*/") {
		return pos + token.Pos(len(strings.TrimRight(rest, "\r")))
	}
	return pos
}
