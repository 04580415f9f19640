package lateacquire

import (
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/suite"
)

// Analyzer runs the lateacquire check.
var Analyzer = suite.Default.Check(rules.LateAcquire, "lateacquire")
