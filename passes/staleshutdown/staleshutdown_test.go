package staleshutdown_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/closerace/closerace/passes/staleshutdown"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), staleshutdown.Analyzer, "./...")
}
