// Closerace finds check-then-act races in the lifecycle code of Go packages.
package main

import (
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/closerace/closerace/analyzer"
)

func main() { unitchecker.Main(analyzer.Analyzers()...) }
