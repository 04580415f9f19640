package repair

import (
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/closerace/closerace/internal/finding"
	"github.com/closerace/closerace/internal/repair/rewrite"
	"github.com/closerace/closerace/internal/rules"
)

// edits returns the lines that differ, once gofmt has had its say.
func edits(changes []rewrite.Change) []finding.Edit {
	var list []finding.Edit
	for _, c := range changes {
		hash := finding.Hash([]byte(c.Text))
		for _, e := range udiff.Lines(c.Text, c.Format(c.New)) {
			line := 1 + strings.Count(c.Text[:e.Start], "\n")
			list = append(list, finding.Edit{File: c.Name, Hash: hash, Offset: e.Start, Line: line, Old: c.Text[e.Start:e.End], New: e.New})
		}
	}
	return list
}

// combine marks the fixes that must wait for another round. Two that are right
// alone may overlap, or deadlock together, so the set is checked as a whole.
func (r *repairer) combine(races []*rules.Race, outcomes []Outcome) {
	var together []int
	for i, out := range outcomes {
		if out.Fix == nil {
			continue
		}
		_, fits := merge(outcomes, append(slices.Clone(together), i))
		if out.Fix.Later = !fits; fits {
			together = append(together, i)
		}
	}
	// Halving always ends, as one fix is known to pass.
	for len(together) > 1 && !r.passTogether(races, outcomes, together) {
		keep := len(together) / 2
		for _, i := range together[keep:] {
			outcomes[i].Fix.Later = true
		}
		together = together[:keep]
	}
}

func (r *repairer) passTogether(races []*rules.Race, outcomes []Outcome, chosen []int) bool {
	changes, _ := merge(outcomes, chosen)
	if slices.ContainsFunc(changes, func(c rewrite.Change) bool { return c.Format(c.New) != c.New }) {
		return false
	}
	var removed []*rules.Race
	unsafe := false
	for _, i := range chosen {
		removed, unsafe = append(removed, races[i]), unsafe || outcomes[i].Fix.Review != ""
	}
	checked, err := r.original.Change(changes)
	return err == nil && (unsafe || checked.Review == "") && checked.Removes(removed...) == nil
}

// merge applies several fixes as a driver would, or reports that they overlap.
func merge(outcomes []Outcome, chosen []int) ([]rewrite.Change, bool) {
	files, all := map[string]*rewrite.File{}, []finding.Edit{}
	for _, i := range chosen {
		for _, c := range outcomes[i].changes {
			files[c.Name] = c.File
		}
		var fits bool
		if all, fits = finding.Merge(all, outcomes[i].Fix.Edits); !fits {
			return nil, false
		}
	}
	var changes []rewrite.Change
	for _, name := range slices.Sorted(maps.Keys(files)) {
		changes = append(changes, rewrite.Change{File: files[name], New: finding.Apply(name, files[name].Text, all)})
	}
	return changes, true
}
