package changes

import (
	"bytes"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// lines is a range of lines, both ends included.
type lines struct{ from, to int }

// parse returns the lines that a patch changes, by the new name of their file.
func parse(patch []byte) (map[string][]lines, error) {
	files, err := diff.ParseMultiFileDiff(patch)
	if err != nil {
		return nil, err
	}
	changed := map[string][]lines{}
	for _, file := range files {
		if name, ok := strings.CutPrefix(file.NewName, "b/"); ok {
			for _, hunk := range file.Hunks {
				changed[name] = append(changed[name], changedBy(hunk)...)
			}
		}
	}
	return changed, nil
}

// changedBy returns the lines that a hunk adds. Where it only removes code,
// such as a Lock, the lines on both sides count as changed.
func changedBy(hunk *diff.Hunk) []lines {
	var changed []lines
	next := int(hunk.NewStartLine)
	if hunk.NewLines == 0 {
		next++ // an empty range is named by the line before it
	}
	removed := false
	closeRemoval := func() {
		if removed {
			changed = append(changed, lines{next - 1, next})
		}
	}
	for line := range bytes.Lines(hunk.Body) {
		switch line[0] {
		case '-':
			removed = removed || matters(string(line[1:]))
			continue
		case '+':
			changed = append(changed, lines{next, next})
		default:
			closeRemoval()
		}
		next, removed = next+1, false
	}
	closeRemoval()
	return changed
}

// matters reports whether a line is code or a directive of ours.
func matters(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && (!strings.HasPrefix(line, "//") || strings.Contains(line, "closerace"))
}
