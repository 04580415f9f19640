package rules

import (
	"fmt"
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/source"
)

// staleShutdown: the subject sees "idle", the rival acquires or refreshes, and
// the subject tears down all the same.
func staleShutdown(g *gap) *Race {
	// An operation that evicts, and is called again, puts a new entry in place.
	if g.write != nil && g.write.Kind == interp.Remove && g.Subject.Op.Same(g.Rival.Op) && !g.Rival.Op.Background() && !g.read.Is(interp.Whole) {
		again := *g.Duel
		again.Twice = true
		g = &gap{finder: g.finder, Duel: &again, read: g.read, guarded: g.guarded, write: g.write}
	}
	if g.Subject.Fails() || !synchronised(g.read) || !g.suspects(g.mayTearDown) || !g.checked() || !g.acquires() {
		return nil
	}
	s := g.interleaved()
	if s == nil || s.write == nil {
		return nil
	}
	// A rival that gives back what it took is held while it still has it.
	if hold, ok := holdPoint(s.schedule, s.write); !ok {
		return nil
	} else if hold != nil {
		s = g.staleIn(g.Interleave(g.read, hold))
	}
	if s == nil || s.Misuse {
		return nil
	}
	act := pick(s.late(), func(e *event) bool { return s.On(s.read).In(e.Guard) && g.tearsDown(s, e) })
	if act == nil || first(s.Events[s.Begins:act.Index], func(e *event) bool { return e.Kind == interp.Panic }) != nil || detached(s, act) || s.gaveBackBefore(act) || s.heldUp(act) || act.Kind == interp.Set && backsOut(s.schedule, act) ||
		act.Kind != interp.Remove && !resets(act) && g.ownsReference(s) {
		return nil
	}
	if control := g.controlOf(s, act); control == nil || turnedAway(s, control) {
		return nil
	}

	on := s.On(s.read)
	decision := last(s.Events[:act.Index], func(e *event) bool {
		return e.Kind == interp.Branch && on.In(e.From) && act.G.Descends(e.G) && source.Beside(act.Site, e.Site) == source.Beside(act.Site, s.read.Site)
	})
	if decision == nil {
		decision = s.read
	}
	if !promptly(s, decision, act) {
		return nil
	}
	st, at := g.tell(s.schedule), source.Beside(act.Site, decision.Site)
	st.check(s.read, act)
	st.show(s.write, st.did(s.write))
	st.fail(act, at, "tears down what is in use again")
	rival := rivalName(s.schedule, s.write)
	r := &Race{
		Check: StaleShutdown, At: at, Steps: st.steps(), Read: s.read.Site, Act: act.Site, Write: s.write.Site, Guess: g.sharing(s),
		Message: fmt.Sprintf("%s can tear down what %s has just begun to use: %s", st.act(at), rival, st.gap(s.read, act)),
		Help: fmt.Sprintf("do %s in the critical section that checks %s, or make the decision final there: set a flag that %s tests, or detach the resource",
			st.act(at), st.name(s.read), rival),
	}
	if g.Rival == nil {
		r.Help = fmt.Sprintf("do %s in the critical section that checks %s, or make the decision final there", st.act(at), st.name(s.read))
	}
	return r
}

// promptly reports whether the teardown is what the decision is for, and not
// some later part of a long operation that it lets go ahead.
func promptly(s *stale, decision, act *event) bool {
	if fn := decision.Site.In.Func; decision.Site.Instr.Flags.Has(model.Settled) && fn.Weight > 4*maxStubWeight {
		return false
	}
	if call, test := source.Beside(act.Site, decision.Site).Instr, source.Beside(decision.Site, act.Site).Instr; call.Op != model.Defer && call.Pos.IsValid() && call.Pos < test.Pos &&
		decision.Is(interp.Loops) {
		return false // it belongs to the loop's next turn
	}
	calls := 0
	for e := range each(s.Events[decision.Index:act.Index], func(e *event) bool { return act.G.Descends(e.G) && e.G.Descends(decision.G) }) {
		if e.Kind == interp.Call || e.Kind == interp.Send || e.Kind == interp.Insert || e.Kind == interp.Wait && e.Is(interp.Forced) {
			calls++
		}
	}
	return calls <= maxCalls
}

// controlOf returns a schedule in which the rival comes in time, and the subject
// does not tear down, or nil.
func (g *gap) controlOf(s *stale, act *event) *schedule {
	control := g.rivalFirst()
	if control == nil {
		return nil
	}
	write := first(control.Events, func(e *event) bool { return control.ByRival(e) && e.On(s.write.Cell) && e.Kind == s.write.Kind })
	if write == nil {
		return nil
	}
	if hold, _ := holdPoint(control, write); hold != nil {
		control = g.RivalFirst(hold)
	}
	if prevents(control, act) && spares(control, act, s.read) {
		return control
	}
	// A worker that retires when it runs dry does so in the end either way, but
	// in time it takes the new work first.
	if pause := pauses(g.Subject.Trace, g.read); len(pause) > 0 && (!g.read.G.Main || g.Subject.Op.Background()) {
		if control = g.Interleave(pause[0], nil); control != nil && first(control.Events, func(e *event) bool { return e.Key == act.Key }) == nil &&
			first(control.Events[control.Begins:], func(e *event) bool {
				return e.G == control.Paused && e.On(s.write.Cell) && (undoes(e, s.write) || e.Kind == interp.Receive)
			}) != nil {
			return control
		}
	}
	return nil
}

// heldUp reports whether the rival, having counted itself in, waits for a lock
// that the subject holds over act. It then finds the teardown complete.
func (s *stale) heldUp(act *event) bool {
	next := first(s.Events[act.Index:], func(e *event) bool { return e.G == s.write.G })
	return next != nil && next.Kind == interp.Lock && act.Held.Find(next.Cell) != nil && s.read.Held.Find(next.Cell) != nil &&
		first(s.Events[s.write.Index:act.Index], func(e *event) bool { return e.G == s.write.G && works(e) }) == nil
}

// acquires reports whether the subject saw something idle, and the rival's
// write makes it busy or fresh.
func (g *gap) acquires() bool {
	w, read := g.write, g.read
	seen := g.Subject.Resolve(read.Value)
	if g.expires() {
		return w == nil || g.Twice || w.Kind == interp.Insert ||
			w.Kind == interp.Set && !w.Value.IsZero() && !g.Subject.Op.Same(g.Rival.Op) && (w.From.Timed() || shape(w.Cell) == model.Time)
	}
	switch {
	case w == nil && shape(read.Cell) == model.Bool:
		return seen.IsZero() && pick(g.guarded, func(e *event) bool { return e.On(read.Cell) }) == nil
	case w == nil:
		return shape(read.Cell) != model.Chan && !holdsResource(read.Cell)
	case w.Kind == interp.Increment:
		return seen.IsConstant() && (seen.Int() == 0 || seen.Int() == 1) && testsForNone(g.Subject.Trace, read, g.guarded) && !g.addsItself()
	case w.Kind == interp.Insert && shape(w.Cell) == model.Map && !read.Is(interp.Whole) && seen.IsZero():
		// Looking up what is not there mostly leads to making it, or to an error.
		act := pick(g.guarded, g.mayTearDown)
		return !g.addsItself() && (act.Kind == interp.Remove || closes(act) && (act.Callee == nil || act.Callee.Recv != "")) && within(0, read, act)
	case w.Kind == interp.Insert, w.Kind == interp.Send:
		return seen.IsZero() && !g.limits() && !g.addsItself() || g.emptied() || g.idleEntry()
	case w.Kind != interp.Set || shape(w.Cell) != model.Bool && shape(w.Cell) != model.Int:
		return false
	}
	// A busy flag is one that is cleared again.
	return seen.IsZero() && w.Value.IsConstant() && !w.Value.IsZero() && !g.Subject.Op.Same(g.Rival.Op) && first(g.Rival.Events, closes) == nil && !named(w, g.Rival) &&
		slices.ContainsFunc(g.Touches(w.Cell), func(t explore.Touch) bool {
			return t.Event.Kind == interp.Set && t.Event.Value.Digest() == seen.Digest() && t.Trial != g.Subject
		})
}

// expires reports whether the subject compares what it read with the clock.
func (g *gap) expires() bool {
	on := g.Subject.On(g.read)
	return shape(g.read.Cell) == model.Time || pick(g.guarded, func(e *event) bool {
		return e.Kind == interp.Branch && e.From.Timed() && on.In(e.From) && !e.Value.IsConstant()
	}) != nil
}

// limits reports whether the subject compares a size with something unknown, or
// goes through the entries to call them, rather than asking if there are any.
func (g *gap) limits() bool {
	on := g.Subject.On(g.read)
	test := pick(g.guarded, func(e *event) bool { return e.Kind == interp.Branch && on.In(e.From) })
	return test != nil && (test.Value.Involves(g.read.Value) || test.Is(interp.Ranges) && test.Site.In.Func.Effects.Has(model.Indirect))
}

// addsItself reports whether the subject, finding nothing, adds something. It is
// then the first user, not the last.
func (g *gap) addsItself() bool {
	return first(g.Subject.Events[g.read.Index:], func(e *event) bool { return e.G == g.read.G && e.Kind == g.write.Kind && e.On(g.read.Cell) }) != nil
}

// emptied reports whether the subject saw one last entry, and took it out.
func (g *gap) emptied() bool {
	seen := g.Subject.Resolve(g.read.Value)
	return shape(g.read.Cell) == model.List && seen.Int() == 1 &&
		pick(g.guarded, func(e *event) bool {
			return e.On(g.read.Cell) && (e.Kind == interp.Remove || e.Kind == interp.Set) && e.Held != nil && e.Held == g.read.Held
		}) != nil
}

// idleEntry reports whether the subject found an entry, and judged it by more
// than its being there.
func (g *gap) idleEntry() bool {
	on, tests := g.Subject.On(g.read), map[*model.Instr]bool{}
	for _, e := range g.guarded {
		if e.Kind == interp.Remove && e.On(g.read.Cell) {
			return len(tests) > 1
		}
		if e.Kind == interp.Branch && on.In(e.From) && e.Held != nil && e.Held == g.read.Held {
			tests[e.Site.Instr] = true
		}
	}
	return false
}

func (g *gap) mayTearDown(e *event) bool {
	return (closes(e) || resets(e) || e.Kind == interp.Remove || e.Kind == interp.Set && e.Value.IsConstant() || e.Kind == interp.Call && e.Callee == nil) &&
		within(maxCalls-1, g.read, e)
}

// tearsDown reports whether the subject's step ends something.
func (g *gap) tearsDown(s *stale, e *event) bool {
	if !within(maxCalls-1, s.read, e) || e.Cell != nil && !related(e, s.read) {
		return false
	}
	rivalDid := func(match func(*event) bool) bool {
		return first(s.Events[s.Begins:e.Index], func(r *event) bool { return s.ByRival(r) && match(r) }) != nil
	}
	switch {
	case e.Kind == interp.Remove && e.On(s.write.Cell) && shape(e.Cell) == model.Map && s.write.Kind == interp.Insert && !e.Is(interp.Whole):
		return e.Value.Digest() == s.write.Value.Digest() || e.Value.IsConstant()
	case closes(e), resets(e), e.Kind == interp.Remove:
		return g.Twice || !rivalDid(func(r *event) bool { return r.Site.Instr == e.Site.Instr && r.Kind == e.Kind })
	case e.Kind == interp.Call:
		// A func field is the opposite of one that the rival calls on seeing the same.
		return e.Callee == nil && e.Value.Holder() != nil && e.Value.Holder().IsPart() && rivalDid(func(r *event) bool {
			return r.Kind == interp.Call && r.Callee == nil && r.Value.Holder() != nil && !r.On(e.Cell) &&
				slices.ContainsFunc(s.Sources(r.Guard), func(read *event) bool { return read.On(s.read.Cell) })
		})
	case e.Kind != interp.Set || !e.Value.IsConstant() || e.Is(interp.Same):
		return false
	case clears(e):
		return owner(e.Cell) == owner(s.read.Cell) || within(0, s.read, e) || inside(e.Site, source.Beside(e.Site, s.read.Site), model.IsTeardown)
	case e.Value.IsZero() && s.read.Held != nil && !e.On(s.read.Cell) && rivalDid(func(r *event) bool {
		return r.Kind == interp.Set && r.On(e.Cell) && !r.Value.IsZero() && slices.ContainsFunc(s.Sources(r.Guard), func(read *event) bool { return read.On(s.read.Cell) })
	}):
		return true // wipes what the rival has just set up
	case shape(e.Cell) != model.Bool && shape(e.Cell) != model.Int:
		return false
	case shape(e.Cell) == model.Int && slices.ContainsFunc(g.Writes(e.Cell), func(t explore.Touch) bool { return t.Event.Kind == interp.Increment }) && !e.On(s.read.Cell):
		return false // a count is reset
	}
	// A latch: the rival tested it, or nothing does yet.
	return usage(e.Cell).Never(model.Read) || shape(e.Cell) == model.Bool && inside(e.Site, source.Beside(e.Site, s.read.Site), model.IsTeardown) || rivalDid(func(r *event) bool {
		return r.Kind == interp.Branch && r.G == s.write.G && slices.ContainsFunc(s.Sources(r.From), func(read *event) bool { return read.On(e.Cell) })
	})
}

// related reports whether what a step works on hangs from the same shared
// state as what was read, and so is not the subject's own.
func related(step, read *event) bool {
	root := func(c *interp.Cell) *interp.Cell {
		for c.Parent != nil {
			c = c.Parent
		}
		return c
	}
	c := root(step.Cell)
	return c == root(read.Cell) || c.Field != nil || step.Cell.Field != nil && step.From != 0 ||
		step.Kind == interp.Call && step.Callee != nil && (step.Callee.Recv == "" || step.From != 0)
}

// ownsReference reports whether the count is kept as references are, starting
// from the owner's or dropped and tested in one step, and the rival would add to it even after the teardown. Then only someone who
// holds a reference may take one, and zero is final.
func (g *gap) ownsReference(s *stale) bool {
	inOneStep := s.read.Is(interp.Atomic) && s.Events[s.read.Index+1].Kind == interp.Decrement && s.Events[s.read.Index+1].Key == s.read.Key
	if s.write.Kind != interp.Increment || !usage(s.write.Cell).Has(model.Seeded) && !inOneStep {
		return false
	}
	after := g.Interleave(nil, nil)
	return after == nil || first(after.Events[after.Begins:], func(e *event) bool {
		return after.ByRival(e) && e.Kind == interp.Increment && e.On(s.write.Cell) && e.Value.Digest() == s.write.Value.Digest()
	}) != nil
}

// holdPoint returns the step after which to hold a rival that would otherwise
// take its write back, or nil. It reports false if the rival does so at once.
func holdPoint(s *schedule, write *event) (hold *event, admitted bool) {
	undo := first(s.Events[write.Index+1:], func(e *event) bool {
		return e.G.Descends(write.G) && (undoes(e, write) || write.Kind == interp.Send && e.Kind == interp.Receive && e.On(write.Cell))
	})
	if undo == nil {
		return nil, true
	}
	if first(s.Events[write.Index:undo.Index], func(e *event) bool { return e.G.Descends(write.G) && works(e) }) == nil {
		return nil, false
	}
	for _, hold := range pauses(s.Trace, undo) {
		if hold.Index >= write.Index {
			return hold, true
		}
	}
	return before(s.Trace, undo, nil), true
}

// gaveBackBefore reports whether the rival's write no longer stands at act.
func (s *stale) gaveBackBefore(act *event) bool {
	return first(s.Events[s.write.Index+1:act.Index], func(e *event) bool { return !s.BySubject(e) && undoes(e, s.write) }) != nil
}

// detached reports whether what act tears down was taken out of the shared
// state first, so that the rival cannot be using it.
func detached(s *stale, act *event) bool {
	// The subject has taken the entry out, and the rival has made another.
	if s.write.Kind == interp.Insert && !s.read.Is(interp.Whole) && !s.read.Value.IsZero() && !act.On(s.read.Cell) && shape(s.read.Cell) == model.Map &&
		pick(s.guarded, func(e *event) bool { return e.Kind == interp.Remove && e.On(s.read.Cell) && e.Index < s.write.Index }) != nil {
		return true
	}
	if act.Kind != interp.Call && act.Kind != interp.Close {
		return false
	}
	return slices.ContainsFunc(s.Sources(act.From), func(read *event) bool {
		if read.Kind != interp.Read || shape(read.Cell) == model.Int || shape(read.Cell) == model.Bool || shape(read.Cell) == model.Time {
			return false
		}
		taken := first(s.Events[read.Index:act.Index], func(e *event) bool {
			return e.On(read.Cell) && (e.Kind == interp.Set || e.Kind == interp.Remove)
		})
		return taken != nil && first(s.Events[s.Begins:max(s.Begins, taken.Index)], func(e *event) bool {
			return s.ByRival(e) && e.Kind == interp.Read && e.On(read.Cell) && s.BySubject(taken)
		}) == nil
	})
}

// spares reports whether the subject, in the control schedule, never makes the
// call that leads to act. If it does, the check was not about that call.
func spares(control *schedule, act, read *event) bool {
	if act.Kind == interp.Call && first(control.Events, func(e *event) bool {
		return control.BySubject(e) && e.Kind == interp.Call && e.Callee == act.Callee && e.Digest == act.Digest
	}) != nil {
		return false
	}
	call := source.Beside(act.Site, read.Site)
	if call == act.Site || call.Instr == source.Beside(read.Site, act.Site).Instr || source.Local(act.Site) == call {
		return true
	}
	return first(control.Events, func(e *event) bool {
		return control.BySubject(e) && slices.ContainsFunc(source.Stack(e.Site), func(s interp.Site) bool { return s.Instr == call.Instr })
	}) == nil
}

// turnedAway reports whether the rival noticed a mark that the subject left
// with its decision, and went another way than it does when it comes first.
func turnedAway(s *stale, control *schedule) bool {
	arms := map[uint64]int32{}
	for i := len(control.Events) - 1; i >= 0; i-- {
		if e := &control.Events[i]; e.Kind == interp.Branch && e.G.Role == interp.Rival {
			arms[e.Site.Hash()] = e.Arm
		}
	}
	return first(s.Events[s.Begins:], func(e *event) bool {
		if arm, ok := arms[e.Site.Hash()]; e.Kind != interp.Branch || e.G.Role != interp.Rival || !ok || arm == e.Arm {
			return false
		}
		return slices.ContainsFunc(s.Sources(e.From), func(read *event) bool {
			return read.Is(interp.Foreign) && !read.On(s.read.Cell) && pick(s.guarded, func(mark *event) bool {
				return mark.Index < read.Index && mark.Kind.Changes() && mark.On(read.Cell)
			}) != nil
		})
	}) != nil
}
