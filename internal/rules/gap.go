package rules

import (
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/source"
)

const (
	maxRivals = 8 // that are tried against one read
	maxCalls  = 3 // from the function that decides, down to its check or its act
)

type (
	event    = interp.Event
	schedule = explore.Schedule
)

// A gap is a suspect: a read that something later depends on, and a rival that
// writes what was read. Its schedules are run when a rule first asks for them.
type gap struct {
	*finder
	*explore.Duel
	read    *event   // in the subject's trial
	guarded []*event // what depends on it there
	write   *event   // in the rival's trial; nil if the rival is imagined

	raced, controlled bool
	race              *stale
	control           *schedule
}

// stale is a schedule in which the rival ran in the gap.
type stale struct {
	*schedule
	read    *event
	write   *event   // the rival's first change to what was read, or nil
	guarded []*event // the subject's steps that depend on the read
}

// gaps yields the suspects of the current world.
func (f *finder) gaps(yield func(*gap) bool) {
	for _, t := range f.Trials {
		if !t.Leads() {
			continue
		}
		seen := map[uint64]bool{}
		for i := range t.Events {
			read := &t.Events[i]
			if read.Kind != interp.Read || read.Site.Depth() > explore.Reach || t.Private(read.Cell) || seen[outcome(read)] || !maybeShared(read) {
				continue
			}
			rivals, imagined := f.rivals(t, read), f.Lazy && !f.Alone && !t.Op.Member() && !t.Op.Reaper() && t.Op.Func.Weight < 4*maxStubWeight && unwritten(read)
			if len(rivals) == 0 && !imagined {
				continue
			}
			guarded := slices.DeleteFunc(dependents(t.Trace, read), func(e *event) bool { return !near(read, e) })
			if len(guarded) > 0 {
				guarded = unretested(t.Trace, read, read, guarded)
			}
			if len(guarded) == 0 {
				continue
			}
			seen[outcome(read)] = true
			var variant uint64
			for _, e := range guarded {
				if e.Kind.Changes() || closes(e) {
					variant += e.Site.Instr.ID
				}
			}
			// A scan that evicts is made stale by a refresh, as well as by a new entry.
			evicts := read.Is(interp.Whole) && pick(guarded, func(e *event) bool { return e.Kind == interp.Remove && e.On(read.Cell) }) != nil
			if d := f.Imagine(t, read); imagined && d.Worth(read, pair(read, read), variant) {
				if read.Is(interp.Whole) && !evicts {
					d.Distinct = read.Cell
				}
				if !yield(&gap{finder: f, Duel: d, read: read, guarded: guarded}) {
					return
				}
			}
			for _, rival := range rivals {
				for i, distinct := range []bool{read.Is(interp.Whole), false} {
					d := f.Duel(t, rival.Trial)
					if i > 0 && !evicts || d == nil || !d.Worth(read, pair(read, rival.Event)+uint64(2*i), variant) {
						break
					}
					if distinct {
						d.Distinct = read.Cell
					}
					if !yield(&gap{finder: f, Duel: d, read: read, guarded: guarded, write: rival.Event}) {
						return
					}
				}
			}
		}
	}
}

// outcome names a read, and whether it found anything.
func outcome(read *event) uint64 {
	if read.Value.IsZero() {
		return model.Mix(read.Site.Hash(), read.Cell.ID)
	}
	return model.Mix(read.Cell.ID, read.Site.Hash())
}

// pair names two steps by the lines that a reader would point to. A getter has
// many callers, and each is a line of its own.
func pair(a, b *event) uint64 {
	line := func(e *event) uint64 {
		site := e.Site
		for site.In != nil && site.In.Caller.In != nil && site.In.Caller.Depth() == site.Depth() {
			site = site.In.Caller
		}
		return model.Mix(site.Instr.ID, e.Site.Instr.ID)
	}
	return model.Mix(line(a), line(b))
}

// unretested drops the steps that also depend on a test of the same cell made
// after since: the last check counts.
func unretested(t *interp.Trace, read, since *event, steps []*event) []*event {
	for again := range each(t.Events[since.Index+1:], func(e *event) bool { return e.Kind == interp.Read && e.G == read.G && e.On(read.Cell) }) {
		if len(steps) == 0 || steps[len(steps)-1].Index < again.Index {
			break
		}
		on := t.On(again)
		steps = slices.DeleteFunc(steps, func(e *event) bool { return on.In(e.Guard) })
	}
	return steps
}

// maybeShared reports whether anything suggests that others change what was read.
func maybeShared(read *event) bool {
	return synchronised(read) || read.Cell.Field != nil && read.Cell.Field.Usage.Has(model.Beside)
}

// near reports whether a reader of this package would see the check as being
// about the step.
func near(read, step *event) bool { return within(maxCalls, read, step) }

func within(calls int, read, step *event) bool {
	in, check, act := interp.Meet(read.Site, step.Site)
	return in != nil && check <= maxCalls && act <= calls &&
		(in.Func.Source != nil || source.Local(read.Site) != source.Local(step.Site))
}

// exposed reports whether write could come between read and a later step, and
// one of the three synchronises. Otherwise it is a plain data race at most.
func exposed(read, step, write *event) bool {
	if step.Kind == interp.Branch || step.Kind == interp.Begin || step.Kind == interp.Choose || step.Key == read.Key && read.Is(interp.Atomic) && step.Kind != interp.Send {
		return false
	}
	for h := read.Held; h != nil; h = h.Next {
		if still := step.Held.Find(h.Lock); still != nil && still.Since == h.Since {
			if theirs := write.Held.Find(h.Lock); theirs != nil && !(h.Shared && theirs.Shared) {
				return false
			}
		}
	}
	return synchronised(read) || synchronised(write) || synchronised(step) || step.Kind == interp.Close || step.Kind == interp.Send
}

// suspects reports whether the subject takes a matching step in the gap.
func (g *gap) suspects(match func(*event) bool) bool {
	return slices.ContainsFunc(g.guarded, func(e *event) bool { return (g.write == nil || exposed(g.read, e, g.write)) && match(e) })
}

// rivals returns trials that change what was read: the subject's own, and the
// most direct ones for each place where that is done.
func (f *finder) rivals(subject *explore.Trial, read *event) []explore.Touch {
	var list []explore.Touch
	for _, touch := range f.Writes(read.Cell) {
		if len(list) < maxRivals && touch.Event.Site.Depth() <= explore.Reach+1 && (touch.Event.Kind != interp.Send || read.Is(interp.Whole)) {
			list = append(list, touch)
		}
	}
	if f.Meets(subject, read.Cell) && !slices.ContainsFunc(list, func(t explore.Touch) bool { return t.Trial == subject }) {
		if own := first(subject.Events, func(e *event) bool { return e.On(read.Cell) && e.Alters() && e.Kind != interp.Send }); own != nil {
			list = append(list, explore.Touch{Trial: subject, Event: own})
		}
	}
	return list
}

// unwritten reports whether read is a synchronised read of state that nothing
// in the package raises yet, as in unfinished code. Settings do not count.
func unwritten(read *event) bool {
	c := read.Cell
	if c.Field == nil || !c.Field.Usage.Never(model.Raised|model.Configured) || !synchronised(read) {
		return false
	}
	// A lock that a distant caller holds says nothing about this field.
	if !read.Is(interp.Atomic) && (read.Held.Since < 0 || owner(read.Held.Lock) != owner(c) && c.Field.Index < 0) {
		return false
	}
	switch c.Field.Shape {
	case model.Bool:
		return c.Field.Usage.Never(model.Assigned) && (c.Field.Index < 0 || !c.Field.Usage.Has(model.Seeded) || read.Site.Depth() == 0)
	case model.Int, model.Time, model.List, model.Chan:
		return true
	case model.Map:
		return (!c.IsPart() || read.Is(interp.Atomic)) && (read.Is(interp.Whole) || c.Field.Usage.Never(model.Lowered)) // the map, not the field that holds it
	case model.Pointer, model.Interface:
		return c.IsPart() && c.Field.Usage.Has(model.Compared)
	}
	return false
}

// dependents returns the later steps of read's goroutine, and of its children,
// that read decides.
func dependents(t *interp.Trace, read *event) []*event {
	var list []*event
	on := t.On(read)
	for i := read.Index + 1; i < len(t.Events); i++ {
		if e := &t.Events[i]; e.Kind != interp.Lock && e.Kind != interp.Unlock && on.Decides(e) && e.G.Descends(read.G) {
			list = append(list, e)
		}
	}
	return list
}

// interleaved returns the schedule with the rival in the gap, or nil.
func (g *gap) interleaved() *stale {
	if !g.raced {
		g.raced, g.race = true, g.staleIn(g.Interleave(g.read, nil))
	}
	return g.race
}

func (g *gap) staleIn(s *schedule) *stale {
	if s == nil {
		return nil
	}
	read := last(s.Events[:s.Begins], func(e *event) bool { return e.Key == g.read.Key && e.Kind == interp.Read && e.On(g.read.Cell) })
	if read == nil {
		return nil
	}
	write := first(s.Events[s.Begins:], func(e *event) bool {
		return s.ByRival(e) && (e.On(read.Cell) || e.Kind == interp.Insert && replaces(e.Cell, read.Cell)) && e.Kind.Changes() && !e.Is(interp.Same) && (g.write == nil || g.Twice && e.Kind == interp.Insert || !g.Twice && e.Kind == g.write.Kind)
	})
	return &stale{s, read, write, dependents(s.Trace, read)}
}

// rivalFirst returns the control schedule, or nil.
func (g *gap) rivalFirst() *schedule {
	if !g.controlled {
		g.controlled, g.control = true, g.RivalFirst(nil)
	}
	return g.control
}

// late returns the guarded steps that come after the rival's write.
func (s *stale) late() []*event {
	if s == nil || s.write == nil {
		return nil
	}
	i, _ := slices.BinarySearchFunc(s.guarded, s.write.Index, func(e *event, index int) int { return e.Index - index })
	return slices.DeleteFunc(unretested(s.Trace, s.read, s.write, slices.Clone(s.guarded[i:])), func(e *event) bool {
		return e.Kind != interp.Panic && !near(s.read, e)
	})
}

// prevents reports whether the subject, in the control schedule, does not take
// the step. Whatever a serial order also does is no race.
func prevents(control *schedule, step *event) bool {
	return control != nil && first(control.Events, func(e *event) bool {
		if control.BySubject(e) && e.Kind == interp.Panic && e.Cause == interp.Explicit && e.Site.Instr.Op == model.Panic && e.Guard != 0 && e.Site.In.Func.Weight > maxStubWeight/2 {
			return true // the check is an assertion about how callers behave
		}
		return control.BySubject(e) && e.Site.Hash() == step.Site.Hash() &&
			(e.Kind == interp.Panic || e.Kind == step.Kind && (e.Cell == nil || e.On(step.Cell)))
	}) == nil
}

// checked reports whether the subject branches on the read, rather than just
// using what it read.
func (g *gap) checked() bool {
	on := g.Subject.On(g.read)
	return slices.ContainsFunc(g.guarded, func(e *event) bool { return e.Kind == interp.Branch && on.In(e.From) })
}

func synchronised(read *event) bool { return read.Is(interp.Atomic) || read.Held != nil }

// sharing returns the guess, if one is needed, that the subject and the rival
// can overlap. A synchronised check says that they are meant to.
func (g *gap) sharing(s *stale) string {
	switch {
	case g.Rival != nil && s.write != nil && !synchronised(s.write) && !s.read.Is(interp.Atomic) && s.read.Cell.IsPart() && s.read.Cell.Field != nil && !usage(s.read.Cell).Has(model.Beside):
	case synchronised(s.read):
		return ""
	case g.Type != nil && !g.Type.Concurrent:
	case g.Rival != nil && !g.Subject.Op.Same(g.Rival.Op):
		return ""
	}
	return overlap(s)
}

func overlap(s *stale) string {
	return "that " + subjectName(s.schedule) + " can run at the same time as " + rivalName(s.schedule, s.write)
}
