package doubleclose

import (
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

// Analyzer runs the doubleclose check.
var Analyzer = suite.Default.Check(rules.DoubleClose, "doubleclose")
