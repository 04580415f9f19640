package explore

import (
	"slices"

	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
)

// How many routes are tried for an operation.
const (
	maxRuns      = 12
	maxLaterRuns = 3 // beyond those that an earlier world found useful
	maxMakerRuns = 6
	maxRunSteps  = 8_000 // in all of them together
)

// A Trial is an operation run alone, by one route.
type Trial struct {
	Op *Op
	*interp.Trace

	route     interp.Route
	main      *interp.Goroutine
	signature uint64 // of its events
	handles   int    // that it returns
	novel     bool   // it does something that it did not do in the parent world
	inherited bool   // it was run in the parent world, and is good only as a rival
	script    interp.Script
}

// Leads reports whether the trial can be the subject of a duel.
func (t *Trial) Leads() bool { return !t.inherited && !t.Misuse && !t.Op.member }

// Loops reports whether the operation keeps running, as a server does.
func (t *Trial) Loops() bool { return t.main.State != interp.Done }

// Fails reports whether the trial was steered down an error path.
func (t *Trial) Fails() bool {
	return slices.ContainsFunc(t.route, func(turn interp.Turn) bool { return turn.Instr.Flags.Has(model.Settled) })
}

func (t *Trial) succeeds() bool { return !t.Loops() && !t.main.Crashed && !t.Misuse }

// runAlone fills in w.Trials.
func (w *World) runAlone(parent *World) {
	earlier := map[*Op][]*Trial{}
	if parent != nil {
		for _, t := range parent.Trials {
			earlier[t.Op] = append(earlier[t.Op], t)
		}
	}
	spawned := slices.ContainsFunc(w.ops, func(op *Op) bool { return op.background && op.depth == w.depth })
	for _, op := range w.ops {
		before := earlier[op]
		switch {
		case w.twins[op.id]:
		case w.exhausted():
			w.note(op.Func, "not tried in every state: the search of its type ran out of steps")
		case len(before) > 0 && !slices.ContainsFunc(before, func(t *Trial) bool { return w.affects(t, spawned) }) && len(w.arguments(op)) == 0:
			for _, t := range before {
				inherited := *t
				inherited.inherited = true
				w.Trials = append(w.Trials, &inherited)
			}
		default:
			w.runOp(op, before)
		}
	}
	w.index()
	w.refreshInherited()
}

// runOp adds the trials of op. before holds those that it had in the parent world.
func (w *World) runOp(op *Op, before []*Trial) {
	known, runs := w.routes[op.id], maxRuns
	if known != nil {
		runs = len(known) + maxLaterRuns
	} else if w.isTwin(op) {
		return
	}
	for _, t := range w.trialsOf(op, known, runs) {
		t.novel = !slices.ContainsFunc(before, func(b *Trial) bool { return b.signature == t.signature })
		if !t.restarts(w) {
			w.Trials = append(w.Trials, t)
		}
		if routes := w.routes[op.id]; len(routes) < maxRuns && !slices.ContainsFunc(routes, func(r interp.Route) bool { return slices.Equal(r, t.route) }) {
			w.routes[op.id] = append(routes, t.route)
		}
	}
}

// isTwin reports whether op only hands its work to the same functions as two
// others already do, as the commands of a client all go to one request method.
func (w *World) isTwin(op *Op) bool {
	if op.background || op.reaper || model.IsTeardown(op.Func.Base) {
		return false
	}
	calls, ok := delegates(op.Func, 2)
	if w.delegators[calls]++; ok && w.delegators[calls] > 2 {
		w.twins[op.id] = true
		w.note(op.Func, "passed over: other methods of its type make the same calls")
	}
	return w.twins[op.id]
}

// delegates names the calls through which fn may synchronise. It reports false
// if fn does so itself.
func delegates(fn *model.Func, depth int) (calls uint64, ok bool) {
	seen := map[uint64]bool{}
	for in := range fn.Instrs {
		var id uint64
		switch {
		case in.Op == model.Select || in.Op == model.Go || in.Op == model.FieldAddr && in.Field.Usage.Has(model.Beside) && in.Field.Usage.Has(model.Assigned):
			return 0, false
		case in.Calls() && in.Func == nil:
			id = 1
		case in.Func == nil || !in.Func.Effects.Has(model.Syncs):
			continue
		case in.Func.Blocks == nil && !in.Flags.Has(model.Invoke):
			return 0, false
		default:
			id = model.Hash(in.Func.Name)
			if depth > 0 && in.Func.Blocks != nil {
				if inner, ok := delegates(in.Func, depth-1); ok && inner != 0 {
					id = inner
				}
			}
		}
		if !seen[id] {
			seen[id], calls = true, calls+id
		}
	}
	return calls, calls != 0
}

// affects reports whether the last set-up could make a trial run differently.
// spawned says whether it started a goroutine.
func (w *World) affects(t *Trial, spawned bool) bool {
	if spawned && (t.main.Signalled || t.Op.Func.Effects.Has(model.Waits) && t.main.Wrote) {
		return true
	}
	for i := range t.Events {
		if e := &t.Events[i]; e.Cell != nil && w.changed[e.Cell.ID] && e.Site.Depth() <= Reach {
			return true
		}
	}
	return false
}

// refreshInherited runs again the inherited trials that read what a novel one
// writes, so that they can lead a duel with it.
func (w *World) refreshInherited() {
	stale, done := map[*Trial]bool{}, map[*interp.Cell]bool{}
	for _, t := range w.Trials {
		for i := 0; t.novel && !t.inherited && i < len(t.Events); i++ {
			e := &t.Events[i]
			if !e.Alters() || done[e.Cell] || e.Site.Depth() > Reach+1 {
				continue
			}
			done[e.Cell] = true
			for _, touch := range w.Touches(e.Cell) {
				if touch.inherited && touch.Event.Kind == interp.Read && touch.Event.Site.Depth() <= Reach {
					stale[touch.Trial] = true
				}
			}
		}
	}
	for i, t := range w.Trials {
		if stale[t] && !w.exhausted() {
			w.Trials[i] = w.try(t.Op, t.route)
			w.Trials[i].Trace = w.m.Keep(w.Trials[i].Trace)
		}
	}
	if len(stale) > 0 {
		w.index()
	}
}

// restarts reports whether the trial starts again what has been started.
func (t *Trial) restarts(w *World) bool {
	return model.IsStart(t.Op.Func.Base) && !t.Op.background && slices.ContainsFunc(w.ops, func(op *Op) bool {
		return op.background && (op.Func == t.Op.Func || t.handles == 0 && slices.ContainsFunc(t.Events, func(e interp.Event) bool {
			return e.Kind == interp.Spawn && e.Callee == op.Func
		}))
	})
}

// A lead is a route that is yet to be tried.
type lead struct {
	route interp.Route
	worth int
}

// trialsOf runs op by the known routes, and then by those that take a turn
// toward something not yet seen. It returns the runs that did something new.
func (w *World) trialsOf(op *Op, known []interp.Route, runs int) []*Trial {
	queue := slices.Clone(known)
	if len(queue) == 0 {
		queue = []interp.Route{nil}
	}
	var trials []*Trial
	var leads []lead
	taken, offered, seen := map[interp.Turn]bool{}, map[interp.Turn]bool{}, map[uint64]bool{}
	for limit := w.m.Steps + maxRunSteps; runs > 0 && w.m.Steps < limit; runs-- {
		if len(queue) == 0 {
			leads = slices.DeleteFunc(leads, func(l lead) bool { return taken[l.route[len(l.route)-1]] })
			if len(leads) == 0 {
				break
			}
			best := 0
			for i, l := range leads {
				if l.worth > leads[best].worth {
					best = i
				}
			}
			queue = append(queue, leads[best].route)
			w.tried[leads[best].route[len(leads[best].route)-1]]++
			leads = slices.Delete(leads, best, best+1)
		}
		t := w.try(op, queue[0])
		queue = queue[1:]
		if t.Cut != "" {
			w.note(op.Func, "a run was cut short: "+t.Cut)
		}
		if t.discovers(seen) || len(trials) == 0 {
			t.Trace = w.m.Keep(t.Trace)
			trials = append(trials, t)
		} else {
			w.m.Recycle(t.Trace)
		}
		for _, fork := range t.Forks {
			if fork.Depth > Reach {
				continue
			} else if fork.Taken {
				taken[fork.Turn] = true
			} else if !offered[fork.Turn] {
				offered[fork.Turn] = true
				if worth := w.worth(fork); worth > 0 {
					route := slices.DeleteFunc(slices.Clone(t.route), func(turn interp.Turn) bool { return turn.Instr == fork.Instr })
					leads = append(leads, lead{append(route, fork.Turn), worth})
				}
			}
		}
	}
	return trials
}

// worth ranks a turn not taken. One that does nothing itself may still decide
// what its function returns. Error paths, and turns that other operations
// have tried, come late.
func (w *World) worth(fork interp.Fork) int {
	worth := 64 * (1 + 4*min(int(fork.Gain), 12))
	if fork.Instr.Flags.Has(model.Settled) {
		if fork.Gain < 4 {
			return 0
		}
		worth /= 4
	}
	if tried := w.tried[fork.Turn]; tried > 0 {
		worth /= 1 + tried*tried
	}
	if worth < 8 {
		return 0
	}
	return worth
}

// try runs op alone, and undoes it.
func (w *World) try(op *Op, route interp.Route) *Trial {
	p := w.begin(interp.Setting{Inputs: w.inputs.Extend(), Routes: routes(route, nil)})
	t := &Trial{Op: op, route: route, main: p.start(op, interp.Subject, 0)}
	p.settle(nil)
	t.Trace = w.m.End()
	for _, v := range t.main.Results {
		for _, h := range w.m.Handles(v) {
			if h.Func != nil && h.Func.Blocks != nil || w.types[h.TypeName] != nil && w.types[h.TypeName] != w.Type {
				t.handles++
			}
		}
	}
	for i := range t.Events {
		e := &t.Events[i]
		if e.Site.Depth() <= Reach {
			t.signature = model.Mix(t.signature, e.Site.Hash()+uint64(e.Kind)+uint64(e.Flags)<<8)
		}
	}
	w.m.Undo(w.mark)
	return t
}

// discovers adds the trial's acts to seen, and reports whether any was new.
func (t *Trial) discovers(seen map[uint64]bool) bool {
	found := false
	for i := range t.Events {
		e := &t.Events[i]
		act := e.Kind.Changes() || e.Kind == interp.Spawn || e.Kind == interp.Wait || e.Kind == interp.Call && e.Guard != 0
		if !act || e.Site.Depth() > Reach {
			continue
		}
		key := e.Site.Hash() + uint64(e.Kind)
		if e.Cell != nil && t.Fresh(e.Cell) {
			key = ^key
		}
		if !seen[key] {
			seen[key], found = true, true
		}
	}
	return found
}

// lasting yields what the operation itself spawns or acquires, and keeps.
func (t *Trial) lasting(yield func(e *interp.Event, weight int) bool) {
	for i := range t.Events {
		e := &t.Events[i]
		weight := 0
		switch {
		case e.G != t.main || e.Site.Depth() > Reach:
		case e.Kind != interp.Spawn && e.Kind != interp.Send && e.Held == nil && !e.Is(interp.Atomic) && (e.Cell == nil || e.Cell.Field == nil || !e.Cell.Field.Usage.Has(model.Beside)):
		case e.Kind == interp.Spawn && e.Callee != nil:
			weight = 8
		case e.Kind == interp.Increment || e.Kind == interp.Insert || e.Kind == interp.Send:
			weight = 3
		case e.Kind == interp.Set && e.Is(interp.FromZero) && !e.Is(interp.Same) && e.Cell.Field != nil && e.Cell.Field.Shape != model.Setting:
			weight = 1
		}
		undone := weight > 0 && e.Cell != nil && slices.ContainsFunc(t.Events[i:], func(later interp.Event) bool {
			return later.G == t.main && later.On(e.Cell) && (later.Kind == interp.Decrement || later.Kind == interp.Remove)
		})
		if weight > 0 && !undone && !yield(e, weight) {
			return
		}
	}
}

// richness ranks a trial as a set-up.
func (t *Trial) richness() int {
	total := 6 * t.handles
	for _, weight := range t.lasting {
		total += weight
	}
	return total
}

// adds notes what the trial leaves behind, and reports whether any of it is new.
func (t *Trial) adds(done map[uint64]bool) bool {
	found := false
	mark := func(key uint64) { found, done[key] = found || !done[key], true }
	if t.handles > 0 {
		mark(t.Op.id)
	}
	for e := range t.lasting {
		if e.Cell != nil {
			mark(e.Cell.ID)
		} else {
			mark(model.Hash(e.Callee.Name))
		}
	}
	return found
}
