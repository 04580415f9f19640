package lateacquire

import (
	_ "embed"

	"github.com/closerace/closerace/internal/checkdoc"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

//go:embed doc.go
var doc string

// Analyzer runs the lateacquire check.
var Analyzer = suite.Default.Check(rules.LateAcquire, checkdoc.Extract(doc, rules.LateAcquire))
