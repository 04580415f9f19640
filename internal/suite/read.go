package suite

import (
	"bytes"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// lineAt returns the source line at pos without its indentation, or "".
func lineAt(pass *analysis.Pass, pos token.Pos) string {
	at := pass.Fset.PositionFor(pos, false)
	if filepath.Ext(at.Filename) != ".go" {
		at = pass.Fset.Position(pos) // cgo's copy, which points back to the original
	}
	content, _ := reader(pass)(at.Filename)
	for line := range bytes.Lines(content) {
		if at.Line--; at.Line == 0 {
			return strings.TrimSpace(strings.TrimPrefix(string(line), "\uFEFF"))
		}
	}
	return ""
}

// reader returns the driver's way to read a file. Not every driver has one.
func reader(pass *analysis.Pass) func(name string) ([]byte, error) {
	if pass.ReadFile == nil {
		return os.ReadFile
	}
	return pass.ReadFile
}
