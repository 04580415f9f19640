package lateuse_test

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/closerace/closerace/passes/lateuse"
)

func TestAnalyzer(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), lateuse.Analyzer, "./...")
}
