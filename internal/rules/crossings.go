package rules

import (
	"cmp"
	"iter"
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
)

const maxStaleReads = 3 // that are judged in one schedule

// crossings finds races by their outcome alone, in a world that is small enough
// to try every switch. A mishap is a race if neither serial order has it.
func (f *finder) crossings() {
	if !f.compact {
		return
	}
	ending := map[*explore.Trial]bool{}
	for _, t := range f.Trials {
		ending[t] = model.IsTeardown(t.Op.Func.Base) || first(t.Events, func(e *event) bool { return shutsOrEnds(t, e) }) != nil
	}
	either := func(subject, rival *explore.Trial) bool { return ending[subject] || ending[rival] }
	f.Crossings(either, func(d *explore.Duel, switches []*event) {
		d.Forgiving = true
		c := &crossing{finder: f, Duel: d}
		for _, pause := range switches {
			s := d.Interleave(pause, nil)
			if s == nil || s.Misuse {
				continue
			}
			f.addOutcome(c.judge(s))
		}
	})
}

// shutsOrEnds reports whether e could be a part of closing something.
func shutsOrEnds(t *explore.Trial, e *event) bool {
	latches := e.Kind == interp.Set && e.Value.IsConstant() && !e.Is(interp.Same) && e.Cell.Field != nil && (named(e, t) || e.Synchronised() && e.Site.Depth() == 0)
	return e.Kind == interp.Close || e.Cell != nil && !t.Private(e.Cell) && (closes(e) || clears(e) || deletes(e) || resets(e) || latches || e.Kind == interp.Decrement && (!e.Is(interp.Group) || e.G.Main && !t.Op.Background()))
}

// A crossing is a duel that is played with a switch at each step in turn.
type crossing struct {
	*finder
	*explore.Duel
	orders []*schedule // the serial ones, once they are needed
}

// serial returns the orders in which one operation follows the other: the
// subject first, and then the rival first. It is empty if one goes astray.
func (c *crossing) serial() []*schedule {
	if c.orders == nil {
		if c.orders = []*schedule{c.Interleave(nil, nil)}; c.Rival != nil {
			c.orders = append(c.orders, c.RivalFirst(nil))
		}
		if slices.ContainsFunc(c.orders, func(s *schedule) bool { return s == nil || first(s.Events, panics) != nil }) {
			c.orders = c.orders[:0]
		}
	}
	return c.orders
}

// onlyRacing reports whether no serial order goes wrong in the given way.
func (c *crossing) onlyRacing(goesWrong func(*schedule) bool) bool {
	return len(c.serial()) > 0 && !slices.ContainsFunc(c.serial(), goesWrong)
}

func panics(e *event) bool { return e.Kind == interp.Panic && !e.Is(interp.Recovered) }

// judge returns the race that a schedule shows, or nil.
func (c *crossing) judge(s *schedule) *Race {
	if r := cmp.Or(c.earlyCloseIn(s, s.Paused), c.sweptTooEarly(s)); r != nil {
		return r
	}
	if takesAnothers(s) {
		return nil
	}
	panic := first(s.Events, panics)
	if o := c.outdatedBySubject(s, panic); o != nil {
		return o.crashes(panic)
	}
	for o := range c.overlaps(s) {
		if panic != nil {
			return o.crashes(panic)
		}
		for _, mishap := range []func() *Race{o.strands, o.revives, o.destroys, o.hangs} {
			if r := mishap(); r != nil {
				return r
			}
		}
	}
	return nil
}

// A crossed schedule has the subject's goroutine paused while others run.
type crossed struct {
	*crossing
	*stale
	resumes int // the index of the subject's first event after the pause
}

// overlaps yields the subject's stale reads, the latest first: those that others
// outdate during the pause, and that it goes on to act on.
func (c *crossing) overlaps(s *schedule) iter.Seq[*crossed] {
	return func(yield func(*crossed) bool) {
		resumes := len(s.Events)
		if next := first(s.Events[s.Switch:], func(e *event) bool { return e.G == s.Paused }); next != nil {
			resumes = next.Index
		}
		for i, found := s.Switch-1, 0; i >= 0 && found < maxStaleReads; i-- {
			read := &s.Events[i]
			if read.Kind != interp.Read || !s.Paused.Descends(read.G) {
				continue
			}
			write := first(s.Events[s.Switch:resumes], func(e *event) bool { return e.On(read.Cell) && e.Alters() })
			if write == nil {
				continue
			}
			if guarded := dependents(s.Trace, read); len(guarded) > 0 && guarded[len(guarded)-1].Index >= resumes {
				if found++; !yield(&crossed{c, &stale{s, read, write, guarded}, resumes}) {
					return
				}
			}
		}
	}
}

// outdatedBySubject casts the schedule the other way round, if the subject has
// closed a channel but not yet said so, and has thereby woken a goroutine that panics.
func (c *crossing) outdatedBySubject(s *schedule, panic *event) *crossed {
	if panic == nil || panic.Cell == nil || panic.G == s.Paused || panic.G.Role == interp.Rival && !c.Rival.Op.Background() {
		return nil
	}
	closed, _ := cause(s, panic)
	if closed == nil || closed.G != s.Paused {
		return nil
	}
	for _, read := range slices.Backward(s.Sources(panic.Guard)) {
		if write := first(s.Events[panic.Index:], func(e *event) bool { return e.G == s.Paused && e.Kind.Changes() && e.On(read.Cell) }); write != nil {
			s.Cast(panic.G, s.Paused)
			s.Switch = closed.Index
			return &crossed{c, &stale{s, read, write, dependents(s.Trace, read)}, read.Index}
		}
	}
	return nil
}

// mine reports whether e is a step that the subject takes after the switch.
func (o *crossed) mine(e *event) bool {
	return e.Index >= o.resumes && e.G.Descends(o.Paused) && !e.G.Descends(o.write.G)
}

// theirs reports whether e is a step that others take after the switch.
func (o *crossed) theirs(e *event) bool { return e.Index >= o.Switch && !o.mine(e) }

// gap lets the rules for suspects word the finding.
func (o *crossed) gap() *gap {
	if !o.write.G.Descends(o.schedule.Rival) && o.crossing.Rival == nil {
		o.Cast(o.Paused, o.write.G)
	}
	return &gap{finder: o.finder, Duel: o.Duel, read: o.read, guarded: o.guarded, write: o.write}
}

// takesAnothers reports whether the rival gives back a count that only the
// subject holds, as no correct caller would.
func takesAnothers(s *schedule) bool {
	return first(s.Events[s.Switch:], func(e *event) bool {
		if e.Kind != interp.Decrement || e.G.Role != interp.Rival || !s.Resolve(e.Value).IsZero() {
			return false
		}
		raise := last(s.Events[:e.Index], func(r *event) bool { return r.Kind == interp.Increment && r.On(e.Cell) })
		return raise != nil && raise.G.Role == interp.Subject
	}) != nil
}
