package stalesnapshot

import (
	_ "embed"

	"github.com/closerace/closerace/internal/checkdoc"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

//go:embed doc.go
var doc string

// Analyzer runs the stalesnapshot check.
var Analyzer = suite.Default.Check(rules.StaleSnapshot, checkdoc.Extract(doc, rules.StaleSnapshot))
