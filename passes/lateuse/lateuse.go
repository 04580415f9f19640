package lateuse

import (
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

// Analyzer runs the lateuse check.
var Analyzer = suite.Default.Check(rules.LateUse, "lateuse")
