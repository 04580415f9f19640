// Package report writes findings for people and for programs.
package report

import (
	"path/filepath"

	"github.com/closerace/closerace/internal/finding"
)

// A Report is the outcome of a run, with absolute file names.
type Report struct {
	Findings []finding.Finding
	Failures []finding.Failure

	Dir string // the folder that people's paths are relative to
}

// ShortPath returns name relative to dir, unless that is longer.
func ShortPath(dir, name string) string {
	if rel, err := filepath.Rel(dir, name); err == nil && len(rel) < len(name) {
		return rel
	}
	return name
}
