package earlyclose

import (
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

// Analyzer runs the earlyclose check.
var Analyzer = suite.Default.Check(rules.EarlyClose, "earlyclose")
