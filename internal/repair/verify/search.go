package verify

import (
	"fmt"
	"slices"

	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/source"
)

// A scope is the part of a package that a change can affect.
type scope struct {
	types  []string // by name; "" is the package's variables
	edited []string // declarations
	rivals []string // the declarations that the races' rivals run
}

// A search is what goes wrong within a scope.
type search struct {
	scope
	races  map[string]int
	harms  map[harm]bool
	seen   map[string]bool // the harms of all duels, whether a serial order has them or not
	played map[pairing]int
}

func typeName(t *model.Type) string {
	if t == nil {
		return ""
	}
	return t.Name
}

// keyOf names a race in a way that survives an edit.
func (p *Package) keyOf(r *rules.Race) string {
	return fmt.Sprintf("%s at %s in %s", r.Check, source.Files(p.in.Files).Act(r.At.Instr.Pos), hostOf(r.At.In.Func))
}

func (p *Package) search(in scope) *search {
	key := fmt.Sprint(in)
	if s := p.searches[key]; s != nil {
		return s
	}
	s := &search{scope: in, races: map[string]int{}, harms: map[harm]bool{}, seen: map[string]bool{}, played: map[pairing]int{}}
	want := func(t *model.Type) bool { return slices.Contains(in.types, typeName(t)) }
	races, _ := rules.FindIn(p.model, p.in.Files, want, s.visit)
	for _, r := range races {
		// Which races the budget reaches elsewhere has nothing to do with the edit.
		if slices.ContainsFunc([]interp.Site{r.Read, r.Act, r.Write, r.Wait, r.Again}, func(site interp.Site) bool {
			return within(site, in.edited) || within(site, in.rivals)
		}) {
			s.races[p.keyOf(r)]++
		}
	}
	p.searches[key] = s
	return s
}
