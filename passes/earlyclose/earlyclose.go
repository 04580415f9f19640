package earlyclose

import (
	_ "embed"

	"github.com/closerace/closerace/internal/checkdoc"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

//go:embed doc.go
var doc string

// Analyzer runs the earlyclose check.
var Analyzer = suite.Default.Check(rules.EarlyClose, checkdoc.Extract(doc, rules.EarlyClose))
