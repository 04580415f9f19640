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
	if g.Subject.Fails() || !g.acquires() || !g.suspects(g.mayTearDown) || !g.checked() {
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
	if act == nil || detached(s, act) || s.gaveBackBefore(act) {
		return nil
	}
	control := g.rivalFirst()
	if control == nil {
		return nil
	}
	if write := first(control.Events, func(e *event) bool { return control.ByRival(e) && e.On(s.write.Cell) && e.Kind == s.write.Kind }); write == nil {
		return nil
	} else if hold, _ := holdPoint(control, write); hold != nil {
		control = g.RivalFirst(hold)
	}
	if !prevents(control, act) || turnedAway(s, control) {
		return nil
	}

	on := s.On(s.read)
	decision := last(s.Events[:act.Index], func(e *event) bool {
		return e.Kind == interp.Branch && on.In(e.From) && act.G.Descends(e.G) && source.Beside(act.Site, e.Site) == source.Beside(act.Site, s.read.Site)
	})
	if decision == nil {
		decision = s.read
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

// acquires reports whether the rival's write makes an idle thing busy or fresh.
func (g *gap) acquires() bool {
	w := g.write
	if w == nil {
		return shape(g.read.Cell) != model.Chan && !holdsResource(g.read.Cell) &&
			(shape(g.read.Cell) != model.Bool || g.Subject.Resolve(g.read.Value).IsZero() && !slices.ContainsFunc(g.guarded, func(e *event) bool { return e.On(g.read.Cell) }))
	}
	switch w.Kind {
	case interp.Increment, interp.Insert, interp.Send:
		return true
	case interp.Set:
		if shape(w.Cell) == model.Time || slices.ContainsFunc(g.Rival.Sources(w.From), func(e *event) bool { return e.Kind == interp.Now }) {
			return !w.Value.IsZero()
		}
		// A busy flag is one that is cleared again.
		return w.Value.IsConstant() && !w.Value.IsZero() && (shape(w.Cell) == model.Bool || shape(w.Cell) == model.Int) &&
			!g.Subject.Op.Same(g.Rival.Op) && first(g.Rival.Events, closes) == nil &&
			slices.ContainsFunc(g.Touches(w.Cell), func(t explore.Touch) bool {
				return t.Event.Kind == interp.Set && t.Event.Value.Digest() == g.Subject.Resolve(g.read.Value).Digest() && t.Trial != g.Subject
			})
	}
	return false
}

func (g *gap) mayTearDown(e *event) bool {
	return closes(e) || e.Kind == interp.Remove || e.Kind == interp.Set && e.Value.IsConstant() || e.Kind == interp.Call && e.Callee == nil
}

// tearsDown reports whether the subject's step ends something.
func (g *gap) tearsDown(s *stale, e *event) bool {
	if e.Cell != nil && s.Fresh(e.Cell) && e.Cell.Parent == nil {
		return false // its own scratch
	}
	rivalDid := func(match func(*event) bool) bool {
		return first(s.Events[s.Begins:e.Index], func(r *event) bool { return s.ByRival(r) && match(r) }) != nil
	}
	switch {
	case closes(e), e.Kind == interp.Remove:
		return true
	case e.Kind == interp.Call:
		// A func field is the opposite of one that the rival calls on seeing the same.
		return e.Callee == nil && e.Value.Holder() != nil && e.Value.Holder().IsPart() && rivalDid(func(r *event) bool {
			return r.Kind == interp.Call && r.Callee == nil && r.Value.Holder() != nil && !r.On(e.Cell) &&
				slices.ContainsFunc(s.Sources(r.Guard), func(read *event) bool { return read.On(s.read.Cell) })
		})
	case e.Kind != interp.Set || !e.Value.IsConstant() || e.Is(interp.Same):
		return false
	case clears(e):
		return true
	case e.Value.IsZero() && !e.On(s.read.Cell) && rivalDid(func(r *event) bool { return r.Kind == interp.Set && r.On(e.Cell) }):
		return true // wipes what the rival has just set up
	case shape(e.Cell) != model.Bool && shape(e.Cell) != model.Int:
		return false
	}
	// A latch: the rival tested it, or nothing does yet.
	return usage(e.Cell).Never(model.Read) || within(e, s.read, model.IsTeardown) || rivalDid(func(r *event) bool {
		return r.Kind == interp.Branch && slices.ContainsFunc(s.Sources(r.From), func(read *event) bool { return read.On(e.Cell) })
	})
}

// within reports whether e is inside a call with such a name, made since read.
func within(e, read *event, named func(string) bool) bool {
	meet := source.Beside(e.Site, read.Site)
	for s := e.Site; s.In != nil && s != meet; s = s.In.Caller {
		if named(s.In.Func.Base) {
			return true
		}
	}
	return false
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
