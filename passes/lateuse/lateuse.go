package lateuse

import (
	_ "embed"

	"github.com/closerace/closerace/internal/checkdoc"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

//go:embed doc.go
var doc string

// Analyzer runs the lateuse check.
var Analyzer = suite.Default.Check(rules.LateUse, checkdoc.Extract(doc, rules.LateUse))
