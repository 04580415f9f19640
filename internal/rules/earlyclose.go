package rules

import (
	"fmt"
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/source"
)

// earlyCloses: a closer tears a resource down, and then waits for a goroutine
// that still uses it. The user is the subject, paused before the use.
func (f *finder) earlyCloses() {
	for _, closer := range f.Trials {
		if !mayJoin(closer) {
			continue
		}
		for i := range closer.Events {
			teardown := &closer.Events[i]
			if teardown.Cell == nil || teardown.G.Role != interp.Subject || teardown.Site.Depth() > explore.Reach || teardown.Site.Instr.Flags.Has(model.Conn) || teardown.Is(interp.Cancels) ||
				!closes(teardown) && !clears(teardown) && !deletes(teardown) || !waitsAfter(closer, teardown) || f.isSignal(teardown) {
				continue
			}
			matches := func(e *event) bool { return needs(e, teardown) }
			for _, user := range f.partners(teardown.Cell, closer, matches) {
				for _, pause := range append(pauses(user.Trace, user.Event), before(user.Trace, user.Event, nil)) {
					if d := f.Duel(user.Trial, closer); d != nil && pause != nil && d.Worth(pause, pair(teardown, user.Event)+4, pause.Site.Instr.ID) {
						f.add(f.earlyClose(d, pause))
					}
				}
			}
			// A goroutine may get to its use only once the closer has woken it.
			for use := range each(closer.Events[i:], func(e *event) bool {
				return e.G.Role == interp.Bystander && (e.On(teardown.Cell) && matches(e) || e.Kind == interp.Panic)
			}) {
				if user := f.TrialOf(use.G); user != nil {
					if d := f.Duel(user, closer); d != nil && d.Worth(teardown, pair(teardown, use)+4, 0) {
						f.add(f.earlyClose(d, nil))
					}
				}
			}
		}
	}
}

// needs reports whether e relies on what the teardown ends.
func needs(e, teardown *event) bool {
	switch teardown.Kind {
	case interp.Close:
		return e.Kind == interp.Send
	case interp.Call:
		return e.Kind == interp.Call && !closes(e) && e.Callee != nil && e.Callee.Recv != "" && teardown.Callee != nil && teardown.Callee.Recv != ""
	}
	return e.Kind == interp.Read
}

// isSignal reports whether closing the resource is what ends the wait, as it
// is for a connection or a listener that someone blocks on.
func (f *finder) isSignal(teardown *event) bool {
	return teardown.Kind == interp.Call && slices.ContainsFunc(f.Touches(teardown.Cell), func(t explore.Touch) bool {
		e := t.Event
		return e.Kind == interp.Call && (e.Site.Instr.Flags.Has(model.Conn) || model.IsInput(calleeName(e)))
	})
}

func (f *finder) earlyClose(d *explore.Duel, pause *event) *Race {
	d.Forgiving = true
	s := d.Interleave(pause, nil)
	if s == nil || s.Misuse {
		return nil
	}
	var teardown *event
	use, note := crash(s, interp.ClosedSend, interp.NilUse, interp.NilMap), "panics"
	if use != nil {
		teardown, _ = culprit(s, use)
	} else {
		note = "uses it after the teardown"
		use = first(s.Events[s.Begins:], func(e *event) bool {
			if e.Kind == interp.Call && s.BySubject(e) && e.Cell != nil {
				teardown = last(s.Events[s.Begins:e.Index], func(t *event) bool { return t.Kind == interp.Call && closes(t) && t.On(e.Cell) && needs(e, t) })
			}
			return teardown != nil
		})
	}
	if teardown == nil || teardown.G.Role != interp.Rival || f.isSignal(teardown) {
		return nil
	}
	wait := awaited(s, use)
	if wait == nil {
		return nil
	}
	if wait = outermostWait(s, wait); !near(teardown, wait) {
		return nil
	}
	st, at, waitAt := f.tell(s), source.Beside(teardown.Site, wait.Site), source.Beside(wait.Site, teardown.Site)
	st.add(teardown, at, st.did(teardown))
	st.add(&event{Index: use.Index - 1, G: teardown.G}, waitAt, "begins to wait")
	st.fail(use, source.Written(use.Site), note)
	user, outcome := shortName(subjectName(s)), "use "+st.name(teardown)+" after it is torn down"
	if use.Cause == interp.ClosedSend {
		outcome = "send on the closed " + st.name(teardown) + " and panic"
	} else if use.Kind == interp.Panic {
		outcome = "find " + st.name(teardown) + " nil and panic"
	}
	return &Race{
		Check: EarlyClose, At: at, Steps: st.steps(), Act: use.Site, Write: teardown.Site, Wait: wait.Site,
		Message: fmt.Sprintf("%s comes before %s, which waits for %s: it can still %s", st.act(at), st.act(waitAt), user, outcome),
		Help:    fmt.Sprintf("move %s after %s", st.act(at), st.act(waitAt)),
	}
}
