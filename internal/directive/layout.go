package directive

import (
	"go/ast"
	"go/token"
)

// A layout says what code lies on each line of a file.
type layout struct {
	lines  *token.File
	first  map[int]token.Pos // the first code on a line
	widest map[int]ast.Node  // the outermost node that starts on a line
}

func lineOf(lines *token.File, pos token.Pos) int { return lines.PositionFor(pos, false).Line }

func newLayout(lines *token.File, file *ast.File) *layout {
	l := &layout{lines, map[int]token.Pos{}, map[int]ast.Node{}}
	ast.Inspect(file, func(n ast.Node) bool {
		if _, comment := n.(*ast.CommentGroup); comment || n == nil {
			return false
		}
		for _, pos := range []token.Pos{n.Pos(), n.End() - 1} {
			if line := lineOf(lines, pos); !l.first[line].IsValid() || pos < l.first[line] {
				l.first[line] = pos
			}
		}
		if line := lineOf(lines, n.Pos()); l.widest[line] == nil {
			l.widest[line] = n
		}
		return true
	})
	return l
}

// follows reports whether a comment comes after code on its line.
func (l *layout) follows(c *ast.Comment) bool {
	first := l.first[lineOf(l.lines, c.Pos())]
	return first.IsValid() && first < c.Pos()
}

// scope returns the lines that a directive covers: its own if it follows code,
// or else the one below its block of comments; and all of a function that is
// declared there. Above any other code, only nolint covers all of that code.
func (l *layout) scope(c *ast.Comment, group *ast.CommentGroup, nolint bool) (from, to int) {
	line, above := lineOf(l.lines, c.Pos()), !l.follows(c)
	if above {
		line = lineOf(l.lines, group.End()-1) + 1
	}
	n := l.widest[line]
	if _, function := n.(*ast.FuncDecl); function || n != nil && nolint && above {
		return line, lineOf(l.lines, n.End()-1)
	}
	return line, line
}
