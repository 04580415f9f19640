// Package analyzer offers all of closerace's checks to go/analysis drivers.
package analyzer

import (
	"golang.org/x/tools/go/analysis"

	"github.com/closerace/closerace/passes/doubleclose"
	"github.com/closerace/closerace/passes/earlyclose"
	"github.com/closerace/closerace/passes/lateacquire"
	"github.com/closerace/closerace/passes/lateuse"
	"github.com/closerace/closerace/passes/staleshutdown"
	"github.com/closerace/closerace/passes/stalesnapshot"
)

// Analyzers returns an analyzer for each check. They share their work.
func Analyzers() []*analysis.Analyzer {
	return []*analysis.Analyzer{
		lateacquire.Analyzer, staleshutdown.Analyzer, stalesnapshot.Analyzer,
		earlyclose.Analyzer, doubleclose.Analyzer, lateuse.Analyzer,
	}
}
