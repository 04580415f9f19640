package suite

import (
	"bytes"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// lineAt returns the source line at pos without its indentation, or "".
func lineAt(fset *token.FileSet, pos token.Pos) string {
	at := fset.PositionFor(pos, false)
	if filepath.Ext(at.Filename) != ".go" {
		at = fset.Position(pos) // cgo's copy, which points back to the original
	}
	content, _ := os.ReadFile(at.Filename)
	for line := range bytes.Lines(content) {
		if at.Line--; at.Line == 0 {
			return strings.TrimSpace(strings.TrimPrefix(string(line), "\uFEFF"))
		}
	}
	return ""
}
