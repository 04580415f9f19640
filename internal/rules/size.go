package rules

import "github.com/closerace/closerace/internal/model"

// A small function shows its purpose: if it only tests a flag and counts, the
// two belong together. In a large one the same steps are often unrelated, or
// kept apart by a protocol that is out of sight. So weak evidence is enough
// only in small code. Sizes are instructions, those of callees included.

func isTiny(fn *model.Func) bool  { return fn.Weight < 60 }
func isSmall(fn *model.Func) bool { return fn.Weight < 120 }
func isLarge(fn *model.Func) bool { return fn.Weight >= 240 }
