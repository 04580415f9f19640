package verify

import (
	"fmt"
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/source"
)

// The limits of the search for hangs.
const (
	maxPauses  = 4  // in one operation
	maxReplays = 4  // of one pause against one rival
	maxDuels   = 60 // in one starting state
)

// A scope is the part of a package that a change can affect.
type scope struct {
	types  []string // by name; "" is the package's variables
	edited []string
}

// A search is what goes wrong within a scope.
type search struct {
	scope
	races  map[string]int
	harms  map[string]bool
	played map[pairing]int
}

type pairing struct {
	pause uint64
	rival *model.Func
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

func (p *Package) search(within scope) *search {
	key := fmt.Sprint(within)
	if s := p.searches[key]; s != nil {
		return s
	}
	s := &search{scope: within, races: map[string]int{}, harms: map[string]bool{}, played: map[pairing]int{}}
	want := func(t *model.Type) bool { return slices.Contains(within.types, typeName(t)) }
	races, _ := rules.FindIn(p.model, p.in.Files, want, s.visit)
	for _, r := range races {
		s.races[p.keyOf(r)]++
	}
	p.searches[key] = s
	return s
}

// visit notes how operations go wrong alone, and against an edited one.
func (s *search) visit(w *explore.World) {
	edited := map[*explore.Trial]bool{}
	for _, t := range w.Trials {
		for _, harm := range append(panics(t.Trace), hangs(t.Trace)...) {
			s.harms[harm] = true
		}
		edited[t] = slices.ContainsFunc(t.Events, func(e interp.Event) bool { return s.isEdited(e.Site) })
	}
	duels := 0
	for _, subject := range w.Trials {
		for _, rival := range w.Trials {
			if !subject.Leads() || !edited[subject] && !edited[rival] {
				continue
			}
			for _, pause := range pauses(subject, rival) {
				key := pairing{pause.Site.Hash(), rival.Op.Func}
				if duels == maxDuels || s.played[key] == maxReplays {
					continue
				}
				if d := w.Duel(subject, rival); d != nil {
					duels++
					s.played[key]++
					s.duel(d, pause)
				}
			}
		}
	}
}

func (s *search) isEdited(site interp.Site) bool {
	for ; site.In != nil; site = site.In.Caller {
		if slices.Contains(s.edited, hostOf(site.In.Func)) {
			return true
		}
	}
	return false
}

// pauses returns the steps after which the subject holds something that the
// rival may wait for: a lock that it takes too, or a count.
func pauses(subject, rival *explore.Trial) []*interp.Event {
	var list []*interp.Event
	for i := range subject.Events {
		e := &subject.Events[i]
		if len(list) < maxPauses && (e.Kind == interp.Lock || e.Kind == interp.Increment) && rival.Op.Func.Effects.Has(model.Waits) &&
			slices.ContainsFunc(rival.Events, func(other interp.Event) bool { return other.On(e.Cell) }) {
			list = append(list, e)
		}
	}
	return list
}

// duel notes the hangs of one schedule, but for those of a serial order. Its
// panics are left to the rules, which know which ones count.
func (s *search) duel(d *explore.Duel, pause *interp.Event) {
	of := func(run *explore.Schedule) []string {
		if run == nil {
			return nil
		}
		return hangs(run.Trace)
	}
	for _, hang := range of(d.Interleave(pause, nil)) {
		if harm := hang + " in some schedule"; !s.harms[harm] && !slices.Contains(append(of(d.Interleave(nil, nil)), of(d.RivalFirst(nil))...), hang) {
			s.harms[harm] = true
		}
	}
}

func panics(t *interp.Trace) []string {
	var list []string
	for i := range t.Events {
		e := &t.Events[i]
		if e.Kind == interp.Decrement && e.Is(interp.Group) && e.Is(interp.FromZero) && e.G.Entry != nil {
			list = append(list, hostOf(e.G.Entry)+" can make a WaitGroup negative")
		}
		if e.Kind == interp.Panic && !t.Misuse && !e.Is(interp.Recovered) && e.Cause != interp.Explicit && source.IsLocal(source.Local(e.Site)) {
			list = append(list, hostOf(source.Local(e.Site).In.Func)+" can panic")
		}
	}
	return list
}

// hangs describes the goroutines that are stuck at the end of a run, unless a
// crash explains it.
func hangs(t *interp.Trace) []string {
	if t.Misuse || t.Unfinished || slices.ContainsFunc(t.Goroutines, func(g *interp.Goroutine) bool { return g.Crashed }) {
		return nil
	}
	var list []string
	for _, g := range t.Goroutines {
		switch {
		case g.Entry == nil:
		case g.State == interp.Locking:
			list = append(list, hostOf(g.Entry)+" never gets a lock")
		case g.Main && g.State != interp.Done && g.Origin.Instr == nil:
			list = append(list, hostOf(g.Entry)+" waits for ever")
		}
	}
	return list
}
