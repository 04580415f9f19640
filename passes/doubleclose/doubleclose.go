package doubleclose

import (
	_ "embed"

	"github.com/closerace/closerace/internal/checkdoc"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

//go:embed doc.go
var doc string

// Analyzer runs the doubleclose check.
var Analyzer = suite.Default.Check(rules.DoubleClose, checkdoc.Extract(doc, rules.DoubleClose))
