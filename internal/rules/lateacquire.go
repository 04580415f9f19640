package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/source"
)

// lateAcquire: the subject sees "open", the rival closes, and the subject
// counts itself in, or registers something, all the same.
func lateAcquire(g *gap) *Race {
	if !g.shutsGate() {
		return nil
	}
	if r := g.addBeforeCheck(); r != nil {
		return r
	}
	if !g.suspects(g.mayAcquire) {
		return nil
	}
	s := g.interleaved()
	for _, act := range s.late() {
		if act.Kind == interp.Panic && act.Cause == interp.NilMap && !act.Is(interp.Recovered) {
			if cause, _ := culprit(s.schedule, act); cause != nil && swept(s.schedule, cause) && prevents(g.rivalFirst(), act) {
				return g.lateAcquireRace(s, act, harm{cause, "has set the map to nil", "panics: the map is nil"})
			}
		}
		if act.Cell == nil || s.Private(act.Cell) || !g.mayAcquire(act) || s.Misuse || seenAfter(s.schedule, act) || !prevents(g.rivalFirst(), act) {
			continue
		}
		harmOf := g.harmOfEntry
		if act.Kind == interp.Increment {
			harmOf = g.harmOfCount
		}
		h := harmOf(s, act)
		if h.when == "" {
			continue
		}
		if backsOut(s.schedule, act) && !(act.Is(interp.Group) && h.witness != nil && !shareLock(act, h.witness)) {
			again := secondTeardown(s.schedule, act)
			if again == nil {
				continue
			}
			h.when, h.note = "has torn it down, and backing out does so again", "backing out repeats the teardown"
			r := g.lateAcquireRace(s, act, h)
			r.Again = again.Site
			return r
		}
		return g.lateAcquireRace(s, act, h)
	}
	return nil
}

// swept reports whether the rival went through a map before it cleared the field.
func swept(s *schedule, clear *event) bool {
	return first(s.Events[s.Begins:], func(e *event) bool {
		return s.ByRival(e) && e.Kind == interp.Read && e.Is(interp.Whole) && e.Cell.Parent == clear.Cell
	}) != nil
}

// A harm is what goes wrong when the act comes late. It is zero if nothing does.
type harm struct {
	witness *event // the rival's step that the act should have come before
	when    string // "Close has ..."
	note    string
}

// shutsGate reports whether the rival's write could turn the subject away.
func (g *gap) shutsGate() bool {
	w := g.write
	switch {
	case w == nil:
		kind := shape(g.read.Cell)
		return (kind == model.Bool || kind == model.Int || kind == model.Chan) && usage(g.read.Cell).Never(model.Lowered)
	case w.Kind == interp.Set && w.Value.IsConstant():
		return shape(w.Cell) != model.Setting || g.checked()
	case w.Kind == interp.Set:
		return holdsResource(w.Cell) || shape(w.Cell) == model.Error || shape(w.Cell) == model.Map
	}
	return w.Kind == interp.Close || w.Kind == interp.Remove || w.Kind == interp.Decrement ||
		w.Kind == interp.Insert && !w.Is(interp.FromZero) || w.Kind == interp.Increment && w.Is(interp.FromZero)
}

// mayAcquire reports whether e counts or registers, where the rival looks or
// after it has shut the gate for good.
func (g *gap) mayAcquire(e *event) bool {
	switch {
	case e.Kind != interp.Increment && !registers(e) && e.Kind != interp.Send:
		return false
	case g.Rival == nil || usage(e.Cell).Never(model.Read):
		return (e.Kind == interp.Increment || e.Kind == interp.Insert) && g.closing()
	case g.Meets(g.Rival, e.Cell) || !e.Cell.IsPart() && g.Meets(g.Rival, e.Cell.Parent):
		return e.Kind == interp.Increment || !g.Subject.Op.Same(g.Rival.Op)
	}
	return e.Kind == interp.Increment && (g.closing() || g.Rival.Op.Func.Effects.Has(model.Waits|model.TearsDown))
}

func (g *gap) byRival(t explore.Touch) bool { return t.Trial == g.Rival }

// seenAfter reports whether the rival waits for, or collects, the act.
func seenAfter(s *schedule, act *event) bool {
	return first(s.Events[act.Index:], func(e *event) bool { return s.ByRival(e) && e.On(act.Cell) }) != nil
}

// harmOfCount: the rival has waited for the count, or found it at zero.
func (g *gap) harmOfCount(s *stale, act *event) harm {
	earlier := s.Events[s.Begins:act.Index]
	if wait := last(earlier, func(e *event) bool { return e.Kind == interp.Wait && e.On(act.Cell) }); wait != nil && s.ByRival(wait) && (s.write.Index < wait.Index || g.closing()) {
		return harm{wait, "has finished waiting", "the wait is already over"}
	}
	checked := s.On(s.read).In(act.Guard)
	if g.Rival != nil && model.IsStart(g.Rival.Op.Func.Base) || !checked && (act.On(s.read.Cell) || clears(s.write)) {
		return harm{}
	}
	if !act.Is(interp.Group) && !g.givenBack(act.Cell) && g.Subject.Op.Func.Weight >= 2*maxStubWeight {
		return harm{}
	}
	for look := range each(earlier, func(e *event) bool { return e.Kind == interp.Read && e.On(act.Cell) && s.ByRival(e) }) {
		decided := dependents(s.Trace, look)
		if act.Value.IsConstant() && act.Value.Int() > 1 && !act.Is(interp.FromZero) && !act.On(s.read.Cell) || !testsForNone(s.Trace, look, decided) ||
			s.write.Kind == interp.Increment && s.write.On(look.Cell) {
			continue
		}
		revives := act.On(s.read.Cell) && act.Is(interp.FromZero) && s.write.Kind == interp.Decrement
		if teardown := pick(decided, func(e *event) bool {
			return (closes(e) || (clears(e) || e.Kind == interp.Remove) && shape(e.Cell) != model.List) && near(look, e) ||
				revives && e.Kind == interp.Call && e.Callee == nil && within(0, look, e)
		}); teardown != nil && (!g.Subject.Op.Same(g.Rival.Op) || s.write.Kind == interp.Decrement || s.write.Kind == interp.Remove) {
			return harm{teardown, "has seen nobody and torn down", "already torn down"}
		}
		if act.Is(interp.FromZero) && !act.On(s.read.Cell) && checked && g.closing() {
			return harm{look, "has seen nobody", "nobody waits for it"}
		}
	}
	// The closer does not look at the count, so whoever does comes later.
	switch {
	case !checked || !g.closing() || !over(s.schedule, act) || s.Fresh(act.Cell) || owner(act.Cell) != owner(s.read.Cell) || !within(1, s.read, act):
	case act.Is(interp.Group) && act.Is(interp.FromZero):
		return harm{nil, "has shut the gate, so that a Wait misses it", "a Wait may already be over"}
	case !act.Is(interp.Group) && g.Subject.Op.Func.Weight < 2*maxStubWeight && !g.Subject.Op.Background() && g.isHolding(act):
		return harm{nil, "has shut the gate", "counted in after the close"}
	}
	return harm{}
}

// testsForNone reports whether a count that was read is compared with a
// constant, rather than with a limit.
func testsForNone(t *interp.Trace, read *event, decided []*event) bool {
	on := t.On(read)
	test := pick(decided, func(e *event) bool { return e.Kind == interp.Branch && on.In(e.From) })
	return test != nil && !test.Value.Involves(read.Value) && !usage(read.Cell).Never(model.Compared|model.Lowered)
}

// givenBack reports whether anything decrements a count.
func (g *gap) givenBack(c *interp.Cell) bool {
	return usage(c).Has(model.Decremented) || slices.ContainsFunc(g.Writes(c), func(t explore.Touch) bool { return t.Event.Kind == interp.Decrement })
}

// isHolding reports whether a count that the closer does not look at says who
// holds something, rather than being a statistic: someone else waits for it or
// tears down on it, or the code that will is not written yet.
func (g *gap) isHolding(act *event) bool {
	use := usage(act.Cell)
	if use.Never(model.Read) {
		return true
	}
	if !g.givenBack(act.Cell) {
		return false
	}
	tested := false
	drained := slices.ContainsFunc(g.Touches(act.Cell), func(t explore.Touch) bool {
		if t.Event.Kind != interp.Read {
			return false
		}
		decided := dependents(t.Trace, t.Event)
		if tested = tested || pick(decided, func(e *event) bool { return e.Kind == interp.Branch }) != nil; t.Op.Same(g.Subject.Op) || !testsForNone(t.Trace, t.Event, decided) {
			return false
		}
		return t.Op.Func.Effects.Has(model.Waits) && t.Op.Func.Weight < 2*maxStubWeight || pick(decided, func(e *event) bool {
			return (closes(e) || e.Kind == interp.Signal) && within(1, t.Event, e)
		}) != nil
	})
	return drained || !tested && !use.Has(model.Compared) && (g.Rival == nil || g.Rival.Op.Func.Weight < maxStubWeight)
}

// owner returns the object that c is a part of or, failing that, hangs from.
func owner(c *interp.Cell) *interp.Cell {
	if c.Field != nil && c.Field.Index < 0 {
		return nil // all package-level variables lie side by side
	}
	if c = c.Object(); c.Parent != nil && (shape(c) == model.Chan || shape(c) == model.Context || c.Field != nil && c.Field.Target != "" && !usage(c).Has(model.Assigned)) {
		return owner(c.Parent)
	}
	return c
}

func (g *gap) harmOfEntry(s *stale, act *event) harm {
	if g.Rival == nil || usage(act.Cell).Never(model.Read) {
		if !over(s.schedule, act) {
			return harm{}
		}
		return harm{nil, "has shut the gate", "registered after the close"}
	}
	if teardown := g.emptyTeardown(s, act); teardown != nil {
		return harm{teardown, "has seen nobody and torn down", "already torn down"}
	}
	if act.On(s.read.Cell) && registers(s.write) || !s.On(s.read).In(act.Guard) || !g.closing() {
		return harm{} // both fill one slot: a race, but not with a closer
	}
	if s.write.Kind == interp.Remove && !usage(s.write.Cell).Never(model.Raised) && !hangsFrom(act.Cell, s.write.Value) {
		return harm{} // what the rival removed is not what is added to
	}
	if act.Kind == interp.Set && shape(act.Cell) == model.Chan {
		return harm{} // a new signal holds nothing that could leak
	}
	earlier := s.Events[s.Begins:act.Index]
	sweepOf := func(c *interp.Cell) *event {
		return last(earlier, func(e *event) bool { return e.Kind == interp.Read && e.On(c) && forRival(s.schedule, e) })
	}
	sweep := sweepOf(act.Cell)
	inTime := g.Interleave(act, nil)
	if act.Kind == interp.Send {
		if sweep == nil || !drains(inTime, act) || first(s.Events[act.Index:], func(e *event) bool { return e.Kind == interp.Receive && e.On(act.Cell) }) != nil {
			return harm{}
		}
		return harm{sweep, "has drained the channel", "nobody will receive it"}
	}
	if inTime == nil {
		return harm{}
	}
	// The rival may have swept one map and put another in its place.
	looked := act.Cell
	if solo := pick(g.guarded, func(e *event) bool { return e.Key == act.Key && e.Kind == act.Kind }); solo != nil {
		looked, sweep = solo.Cell, sweepOf(solo.Cell)
	}
	if e := missed(inTime, s.schedule, looked, (*schedule).ByRival); sweep != nil && e != nil &&
		(act.Kind == interp.Insert && disposes(e) || s.write.Kind != interp.Remove && (closes(e) || e.Kind == interp.Wait)) {
		return harm{sweep, "has swept it", "nothing will collect it"}
	}
	if wipe := last(earlier, func(e *event) bool {
		return s.ByRival(e) && (e.On(looked) || e.On(looked.Parent) && !looked.IsPart()) && (e.Kind == interp.Remove && (e.Is(interp.Whole) || sweep != nil && sweep.Is(interp.Whole)) || e.Kind == interp.Set) && e.G == s.write.G && near(s.write, e)
	}); wipe != nil && act.Kind == interp.Insert && s.write.Kind != interp.Remove {
		return harm{wipe, "has emptied it", "it stays there"}
	}
	return harm{}
}

// emptyTeardown returns what the rival closes because it found empty the
// collection that act adds to, if it takes the collection out of reach too.
func (g *gap) emptyTeardown(s *stale, act *event) *event {
	if act.Kind != interp.Insert || !act.Is(interp.FromZero) || s.write.Kind != interp.Remove || act.On(s.read.Cell) {
		return nil
	}
	look := last(s.Events[s.Begins:act.Index], func(e *event) bool {
		return s.ByRival(e) && e.Kind == interp.Read && e.On(act.Cell) && e.Value.IsZero() && s.On(e).In(s.write.Guard)
	})
	if look == nil {
		return nil
	}
	return cmp.Or(pick(dependents(s.Trace, look), closes), s.write)
}

// drains reports whether the rival takes a message out after shutting the gate.
func drains(inTime *schedule, send *event) bool {
	return inTime != nil && first(inTime.Events[inTime.Begins:], func(e *event) bool {
		return inTime.ByRival(e) && e.Kind == interp.Receive && e.On(send.Cell) && (e.G.Role == interp.Rival && first(inTime.Events[e.Index:], func(back *event) bool { return back.G == e.G && back.Kind == interp.Send && back.On(e.Cell) }) == nil || e.Site.Instr.Flags.Has(model.Polls))
	}) != nil
}

// secondTeardown returns the subject's repeat, after act, of a rival's teardown.
func secondTeardown(s *schedule, act *event) *event {
	return first(s.Events[act.Index:], func(e *event) bool {
		return s.BySubject(e) && (closes(e) || e.Kind == interp.Panic) && first(s.Events[s.Begins:e.Index], func(r *event) bool {
			return s.ByRival(r) && closes(r) && r.On(e.Cell) && r.Callee == e.Callee
		}) != nil
	})
}

// addBeforeCheck finds a WaitGroup.Add from zero that comes just before the
// check. Even a caller that is turned away then overlaps the closer's Wait.
func (g *gap) addBeforeCheck() *Race {
	add := last(g.Subject.Events[:g.read.Index], func(e *event) bool {
		return e.G == g.read.G && (e.Kind.Changes() || works(e) || e.Kind == interp.Wait)
	})
	if g.Rival == nil || add == nil || add.Kind != interp.Increment || !add.Is(interp.Group) || !add.Is(interp.FromZero) || !g.checked() ||
		!slices.ContainsFunc(g.Touches(add.Cell), func(t explore.Touch) bool { return g.byRival(t) && t.Event.Kind == interp.Wait }) {
		return nil
	}
	s := g.rivalFirst()
	if s == nil {
		return nil
	}
	act := first(s.Events, func(e *event) bool { return e.Key == add.Key && e.Kind == add.Kind && e.Is(interp.FromZero) })
	if act == nil || !backsOut(s, act) {
		return nil
	}
	wait := last(s.Events[:act.Index], func(e *event) bool { return e.Kind == interp.Wait && e.On(act.Cell) })
	read := first(s.Events[act.Index:], func(e *event) bool { return e.Key == g.read.Key && e.On(g.read.Cell) })
	write := first(s.Events, func(e *event) bool { return e.Kind.Changes() && e.On(g.read.Cell) })
	if wait == nil || read == nil || write == nil || shareLock(act, wait) {
		return nil
	}
	s.Paused = act.G
	st, at := g.tell(s), source.Written(act.Site)
	st.show(write, st.did(write))
	st.show(wait, "is waiting")
	st.fail(act, at, "raises the counter from zero during the Wait, which can panic")
	st.add(read, source.Beside(read.Site, act.Site), "checks "+st.name(read)+" too late")
	return &Race{
		Check: LateAcquire, At: at, Steps: st.steps(), Read: read.Site, Act: act.Site, Write: write.Site, Wait: wait.Site,
		Message: fmt.Sprintf("%s can raise the counter from zero while %s is waiting on it: %s is checked only afterwards",
			st.act(at), rivalName(s, wait), st.name(read)),
		Help: fmt.Sprintf("check %s and call %s under a lock that is also held to change %[1]s", st.name(read), st.act(at)),
	}
}

func (g *gap) lateAcquireRace(s *stale, act *event, h harm) *Race {
	st, at := g.tell(s.schedule), source.Written(act.Site)
	st.check(s.read, act)
	st.show(s.write, st.did(s.write))
	st.show(h.witness, st.did(h.witness))
	st.fail(act, at, h.note)
	closer := s.write
	if h.witness != nil {
		closer = h.witness
	}
	r := &Race{
		Check: LateAcquire, At: at, Steps: st.steps(), Read: s.read.Site, Act: act.Site, Write: s.write.Site,
		Message: fmt.Sprintf("%s can run after %s %s: %s", st.act(at), rivalName(s.schedule, closer), h.when, st.gap(s.read, act)),
		Help:    fmt.Sprintf("hold one lock over the check of %s and %s, and take it to change %[1]s", st.name(s.read), st.act(at)),
		Guess:   g.sharing(s),
	}
	// Large code that takes no lock here has more likely ruled the overlap out.
	if r.Guess == "" && !synchronised(act) && act.Kind != interp.Send && at.In.Func.Weight > 4*maxStubWeight {
		r.Guess = overlap(s)
	}
	if unlock := st.unlock(s.read, act); unlock != nil {
		r.Help = fmt.Sprintf("move %s into the critical section of %s that checks %s", st.act(at), st.name(unlock), st.name(s.read))
	}
	return r
}
