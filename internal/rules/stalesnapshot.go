package rules

import (
	"fmt"
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/source"
)

// staleSnapshots: a closer copies or sweeps pending work, and then waits for a
// goroutine that adds more. Here the adder is the subject, paused before it
// adds, and the closer is the rival.
func (f *finder) staleSnapshots() {
	for _, closer := range f.Trials {
		if !mayJoin(closer) {
			continue
		}
		seen := map[uint64]bool{}
		for i := range closer.Events {
			read := &closer.Events[i]
			if read.Kind != interp.Read || !read.G.Main || read.G.Role != interp.Subject || read.Site.Depth() > maxCalls || seen[read.Cell.ID] || !waitsAfter(closer, read) {
				continue
			}
			seen[read.Cell.ID] = true
			for _, adder := range f.partners(read.Cell, closer, addsWork) {
				if model.IsStart(adder.Op.Func.Base) && !adder.Op.Background() && adder.Event.G.Main && !adder.Loops() {
					continue
				}
				for _, pause := range pauses(adder.Trace, adder.Event) {
					if d := f.Duel(adder.Trial, closer); d != nil && d.Worth(pause, pair(adder.Event, read), pause.Site.Instr.ID) {
						d.Distinct = read.Cell
						d.AssumeNone(read)
						f.add(f.staleSnapshot(d, pause, adder.Event))
					}
				}
			}
		}
	}
}

// addsWork reports whether e leaves something for a closer to see to. A flag
// that does so is not itself a mark of closing.
func addsWork(e *event) bool {
	if e.Kind == interp.Set && shape(e.Cell) == model.Bool {
		return !e.Value.IsZero() && !e.Is(interp.Same) && (!isOneWay(e) || e.Site.In.Func.Weight < maxStubWeight/2) && !model.IsTeardown(e.Site.In.Func.Base) && !inside(e.Site, interp.Site{}, model.IsTeardown)
	}
	if e.Kind == interp.Set && (shape(e.Cell) == model.Int || shape(e.Cell) == model.Error) {
		return !e.Value.IsConstant() && !e.From.Timed() && e.Site.In != nil && e.Site.In.Func.Weight < maxStubWeight
	}
	return registers(e) || e.Kind == interp.Increment && !e.Is(interp.Group)
}

// waitsAfter reports whether the trial may wait after e. A poll that finds
// nothing to wait for shows only as a branch in a loop.
func waitsAfter(t *explore.Trial, e *event) bool {
	return t.Loops() || first(t.Events[e.Index:], func(w *event) bool {
		return w.G.Role == interp.Subject && (w.Kind == interp.Wait || w.Kind == interp.Branch && w.Is(interp.Loops) && w.Site.In.Func.Effects.Has(model.Waits)) && near(e, w)
	}) != nil
}

// partners returns the steps of other trials on c that match, a few for each site.
func (f *finder) partners(c *interp.Cell, other *explore.Trial, match func(*event) bool) []explore.Touch {
	var list []explore.Touch
	count := map[*model.Instr]int{}
	for _, t := range f.Touches(c) {
		if t.Leads() && !t.Op.Reaper() && !t.Op.Same(other.Op) && t.Event.Site.Depth() <= explore.Reach+1 && match(t.Event) && len(list) < maxRivals {
			if count[t.Event.Site.Instr]++; count[t.Event.Site.Instr] <= 4 {
				list = append(list, t)
			}
		}
	}
	return list
}

func (f *finder) staleSnapshot(d *explore.Duel, pause, alone *event) *Race {
	s := d.Interleave(pause, nil)
	if s == nil || s.Misuse {
		return nil
	}
	add := first(s.Events[s.Begins:], func(e *event) bool { return s.BySubject(e) && e.Site.Hash() == alone.Site.Hash() && addsWork(e) })
	if add == nil {
		return nil
	}
	wait := awaited(s, add)
	read := last(s.Events[s.Begins:add.Index], func(e *event) bool { return e.G.Role == interp.Rival && e.Kind == interp.Read && e.On(alone.Cell) })
	if wait == nil || read == nil || s.Rival.State != interp.Done || repeated(s, wait) || !near(read, outermostWait(s, wait, s.Rival)) || backsOut(s, add) || readAfter(s, add, s.ByRival) {
		return nil
	}
	inTime := d.Interleave(alone, nil)
	if inTime == nil {
		return nil
	}
	use := missed(inTime, s, alone.Cell, (*schedule).ByRival)
	if use == nil || !isPendingWork(inTime, use, wait, add) || disposedOf(s, add) {
		return nil
	}
	wait = outermostWait(s, wait, s.Rival)
	st := f.tell(s)
	at := source.Beside(read.Site, wait.Site)
	st.add(read, at, st.seen(read))
	st.add(&event{Index: wait.Since - 1, G: wait.G}, source.Beside(wait.Site, read.Site), "begins to wait")
	st.show(add, st.did(add))
	st.fail(wait, source.Beside(wait.Site, read.Site), "the wait ends, and the new work is missed")
	return snapshotRace(st, at, read, add, wait, shortName(subjectName(s)))
}

// repeated reports whether a wait is one turn of a worker's loop. It comes
// round to its snapshot again.
func repeated(s *schedule, wait *event) bool {
	return wait.Is(interp.Forced) && len(wait.Site.Instr.Cases) > 1 && s.Rival.Origin.In != nil
}

// isPendingWork reports whether use, which a closer misses, is work that the
// snapshot was taken for: done after the wait, or else a sweep before it.
func isPendingWork(inTime *schedule, use, wait, add *event) bool {
	if use.Site.Hash() == wait.Site.Hash() {
		return false // the snapshot only says what to wait for
	}
	after := source.Beside(use.Site, wait.Site).Instr.Pos > source.Beside(wait.Site, use.Site).Instr.Pos ||
		first(inTime.Events[inTime.Begins:use.Index], func(e *event) bool { return e.Kind == interp.Wait && e.Site.Hash() == wait.Site.Hash() }) != nil
	return after || closes(use) || add.Kind == interp.Insert && use.Kind != interp.Wait && disposes(use)
}

// readAfter reports whether a party looks at the cell again after add.
func readAfter(s *schedule, add *event, by func(*event) bool) bool {
	return first(s.Events[add.Index:], func(e *event) bool {
		return by(e) && e.Kind == interp.Read && (e.On(add.Cell) || !add.Cell.IsPart() && e.On(add.Cell.Parent))
	}) != nil
}

// disposedOf reports whether the adder itself sees to what it added.
func disposedOf(s *schedule, add *event) bool {
	return first(s.Events[add.Index+1:], func(e *event) bool {
		return e.G == add.G && (undoes(e, add) || e.Kind == interp.Call && closes(e) && e.Value.Digest() == add.Value.Digest())
	}) != nil
}

// outermostWait returns the wait of the closer itself, if a helper goroutine
// does the waiting for it.
func outermostWait(s *schedule, wait *event, closer *interp.Goroutine) *event {
	if w := first(s.Events[wait.Index:], func(e *event) bool { return e.Kind == interp.Wait && e.G == closer && e.Since <= wait.Index }); w != nil {
		return w
	}
	return wait
}

// staleCopy is the same race seen from the closer, as the subject. It finds an
// adder that the closer does not wait for, but lets in until it is too late.
func staleCopy(g *gap) *Race {
	if g.write != nil && (!addsWork(g.write) || holdsResource(g.write.Cell) && !g.write.Is(interp.FromZero) || g.Subject.Op.Same(g.Rival.Op)) ||
		!g.read.G.Main || !synchronised(g.read) || g.read.Site.Depth() > maxCalls || shape(g.read.Cell) == model.Map && !g.read.Is(interp.Whole) && !g.read.Cell.IsPart() {
		return nil
	}
	if after := g.Subject.Events[g.read.Index:]; first(after, func(e *event) bool {
		return e.G == g.read.G && (isWait(g.Subject.Trace, e, g.read) && (g.unfinished(e) || model.IsTeardown(g.Subject.Op.Func.Base) || wipedAfter(g.Subject.Trace, g.read, e)) || g.shuts(e)) && within(1, g.read, e)
	}) == nil {
		return nil
	}
	s := g.interleaved()
	if s == nil || s.write == nil || s.Misuse || readAfter(s.schedule, s.write, s.BySubject) || disposedOf(s.schedule, s.write) {
		return nil
	}
	control := g.rivalFirst()
	if control == nil {
		return nil
	}
	use := missed(control, s.schedule, s.read.Cell, (*schedule).BySubject)
	if use == nil {
		return nil
	}
	wait := first(s.Events[s.write.Index:], func(e *event) bool {
		return e.G == s.Paused && isWait(s.Trace, e, s.read) && !slices.Contains(s.guarded, e)
	})
	if !g.refusedLater(s, use) && !g.usedAfterWait(s, control, use, wait) {
		return nil
	}
	if wait == nil {
		wait = first(s.Events[s.write.Index:], func(e *event) bool { return e.G == s.Paused && g.shuts(e) })
	}
	if wait == nil {
		return nil
	}
	st, at := g.tell(s.schedule), source.Beside(s.read.Site, wait.Site)
	st.add(s.read, at, st.seen(s.read))
	st.show(s.write, st.did(s.write))
	st.fail(wait, source.Beside(wait.Site, s.read.Site), "the new work is missed")
	return snapshotRace(st, at, s.read, s.write, wait, rivalName(s.schedule, s.write))
}

// isWait reports whether e is a wait, after read, for others than the
// goroutines that were started on the way.
func isWait(t *interp.Trace, e, read *event) bool {
	return e.Kind == interp.Wait && e.Key != read.Key && !(e.Is(interp.Group) && t.Fresh(e.Cell))
}

// unfinished reports whether the adder, or whoever the closer waits for, is not
// written yet.
func (g *gap) unfinished(wait *event) bool {
	return g.Rival == nil || wait.Cell != nil && usage(wait.Cell).Never(model.Raised|model.Configured) && g.Subject.Op.Func.Weight < 2*maxStubWeight
}

// wipedAfter reports whether the collection that was read is emptied after the
// wait, and whatever was added with it.
func wipedAfter(t *interp.Trace, read, wait *event) bool {
	next := first(t.Events[wait.Index:], func(e *event) bool {
		return e.G == read.G && (e.On(read.Cell) || !read.Cell.IsPart() && e.On(read.Cell.Parent))
	})
	return next != nil && (clears(next) || resets(next))
}

// shuts reports whether e closes a gate that the rival reads.
func (g *gap) shuts(e *event) bool {
	return (e.Kind == interp.Close || e.Kind == interp.Set && e.Value.IsConstant() && (!holdsResource(e.Cell) || usage(e.Cell).Has(model.Compared) && !holdsResource(g.read.Cell)) || e.Kind == interp.Remove && !e.Is(interp.Whole)) && !e.On(g.read.Cell) &&
		slices.ContainsFunc(g.Touches(e.Cell), func(t explore.Touch) bool { return g.byRival(t) && t.Event.Kind == interp.Read })
}

// refusedLater reports whether an adder that comes after the closer is turned
// away, so that no serial order loses its work.
func (g *gap) refusedLater(s *stale, use *event) bool {
	if g.Rival == nil || !disposes(use) || s.write.Kind != interp.Insert && !(registers(s.write) && closes(use)) {
		return false
	}
	after := g.Interleave(nil, nil)
	return after != nil && !after.Rival.Crashed && after.Rival.State == interp.Done && first(after.Events[after.Begins:], func(e *event) bool {
		return after.ByRival(e) && e.Site.Hash() == s.write.Site.Hash()
	}) == nil
}

// usedAfterWait reports whether a closer keeps a copy, which it has not taken
// for its own, across a wait.
func (g *gap) usedAfterWait(s *stale, control *schedule, use, wait *event) bool {
	if wait == nil || !g.unfinished(wait) && (!model.IsTeardown(g.Subject.Op.Func.Base) && !wipedAfter(s.Trace, s.read, wait) || s.write.Kind != interp.Insert) {
		return false
	}
	taken := first(s.Events[s.read.Index:s.write.Index], func(e *event) bool {
		return s.BySubject(e) && e.Kind.Changes() && (e.On(s.read.Cell) || e.On(s.read.Cell.Parent))
	})
	return (taken == nil || g.unfinished(wait) && shape(s.read.Cell) != model.Chan) && first(control.Events[:use.Index], func(e *event) bool { return e.Key == wait.Key }) != nil
}

func snapshotRace(st *story, at interp.Site, read, add, wait *event, adder string) *Race {
	name, waits := st.name(read), st.act(source.Beside(wait.Site, read.Site))
	when := "during the wait"
	if wait.Kind != interp.Wait {
		when = "in between"
	}
	return &Race{
		Check: StaleSnapshot, At: at, Steps: st.steps(), Read: read.Site, Act: add.Site, Write: add.Site, Wait: wait.Site,
		Message: fmt.Sprintf("%s is read before %s and not again: what %s adds %s is missed", name, waits, adder, when),
		Help:    fmt.Sprintf("read %s after %s", name, waits),
	}
}
