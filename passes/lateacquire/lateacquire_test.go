package lateacquire_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/closerace/closerace/passes/lateacquire"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), lateacquire.Analyzer, "./...")
}
