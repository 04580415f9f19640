package stalesnapshot

import (
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

// Analyzer runs the stalesnapshot check.
var Analyzer = suite.Default.Check(rules.StaleSnapshot, "stalesnapshot")
