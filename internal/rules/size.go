package rules

import (
	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
)

// A small function shows its purpose: if it only tests a flag and counts, the
// two belong together. In a large one the same steps are often unrelated, or
// kept apart by a protocol that is out of sight. So weak evidence is enough
// only in small code. Sizes are instructions, those of callees included.

func isTiny(fn *model.Func) bool  { return fn.Weight < 60 }
func isSmall(fn *model.Func) bool { return fn.Weight < 120 }
func isLarge(fn *model.Func) bool { return fn.Weight >= 240 }

// isModest reports whether all that can happen in the world is small enough to
// take in at a glance.
func isModest(w *explore.World) bool {
	total, seen := int32(0), map[*model.Func]bool{}
	for _, t := range w.Trials {
		if !seen[t.Op.Func] {
			seen[t.Op.Func], total = true, total+t.Op.Func.Weight
		}
	}
	return total < 500
}

// isCompact reports whether the world's operations, between them, take few
// enough steps to be crossed at each.
func isCompact(w *explore.World) bool {
	steps := map[*model.Instr]bool{}
	for _, t := range w.Trials {
		for i := range t.Events {
			if steps[t.Events[i].Site.Instr] = true; len(steps) > 120 {
				return false
			}
		}
	}
	return true
}

// settles reports whether e disposes of pending work. In a modest world, whatever
// a closer calls for each entry does.
func (f *finder) settles(e *event) bool { return disposes(e) || f.modest && e.Kind == interp.Call }

// isBrief reports whether a package is two or three hundred lines at most.
func isBrief(pkg *model.Package) bool { return pkg.Weight < 450 }
