package rewrite

import (
	"errors"
	"go/token"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/closerace/closerace/internal/finding"
	"github.com/closerace/closerace/internal/source"
)

// Edits returns the lines that the changes replace on disk, once gofmt has had
// its say.
func (s *Sources) Edits(changes []Change) ([]finding.Edit, error) {
	var list []finding.Edit
	for _, c := range changes {
		if source.IsCgoCopy(c.Syntax) {
			var err error
			if c, err = s.beforeCgo(c); err != nil {
				return nil, err
			}
		}
		hash := finding.Hash([]byte(c.Text))
		for _, e := range udiff.Lines(c.Text, c.Format(c.New)) {
			line := 1 + strings.Count(c.Text[:e.Start], "\n")
			list = append(list, finding.Edit{File: c.Name, Hash: hash, Offset: e.Start, Line: line, Old: c.Text[e.Start:e.End], New: e.New})
		}
	}
	slices.SortStableFunc(list, func(a, b finding.Edit) int { return strings.Compare(a.File, b.File) })
	return list, nil
}

// beforeCgo carries a change to cgo's copy over to the file that it was made
// from. Cgo keeps each line in place, and alters only those that mention C.
func (s *Sources) beforeCgo(c Change) (Change, error) {
	position := func(offset int) token.Position { return c.tok.Position(c.tok.Pos(offset)) }
	name := c.tok.Position(c.Syntax.Package).Filename
	content, err := s.Read(name)
	if err != nil {
		return c, err
	}
	original := &File{Name: name, Text: string(content), eol: c.eol}
	starts := []int{0}
	for line := range strings.Lines(original.Text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	edits := udiff.Lines(c.Text, c.New)
	for i, e := range edits {
		at := position(e.Start)
		if e.Start == len(c.Text) {
			at.Line = len(starts)
		}
		if at.Filename != name || at.Line > len(starts) || !strings.HasPrefix(original.Text[starts[at.Line-1]:], c.Text[e.Start:e.End]) ||
			strings.Contains(e.New, "/*line ") || strings.Contains(e.New, `_ "unsafe"`) {
			return c, errors.New("it moves a line that cgo rewrites")
		}
		edits[i].Start, edits[i].End = starts[at.Line-1], starts[at.Line-1]+e.End-e.Start
	}
	text, err := udiff.Apply(original.Text, edits)
	return Change{original, text}, err
}
