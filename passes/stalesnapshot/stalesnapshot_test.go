package stalesnapshot_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/closerace/closerace/passes/stalesnapshot"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), stalesnapshot.Analyzer, "./...")
}
