package staleshutdown

import (
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

// Analyzer runs the staleshutdown check.
var Analyzer = suite.Default.Check(rules.StaleShutdown, "staleshutdown")
