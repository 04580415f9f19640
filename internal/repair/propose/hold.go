package propose

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/rules"
	"github.com/closerace/closerace/internal/source"
)

// hold makes one critical section of the check and the act, if there is no work
// between the two.
func hold(r *race) []Proposal {
	if r.worksBefore(r.act) {
		return nil
	}
	return r.holds()
}

// holdOverWork is hold as a last resort, with that work under the lock too. In
// a loop, the work is most likely a wait for the next request.
func holdOverWork(r *race) []Proposal {
	if !r.worksBefore(r.act) || enclosing[*ast.ForStmt](r.Package, r.check) != nil {
		return nil
	}
	return r.holds()
}

// worksBefore reports whether an unlocked call that may take its time lies
// between the check and end.
func (r *race) worksBefore(end token.Pos) bool {
	return slices.ContainsFunc(r.between(r.check, end), func(s ast.Stmt) bool {
		return len(r.heldAt(s.Pos())) == 0 && r.firstEffect([]ast.Stmt{s}, func(call *ast.CallExpr) bool {
			return r.isQuiet(call) || r.atomic(call) != nil || r.builtin(call) != ""
		}) != nil
	})
}

func (r *race) holds() []Proposal {
	var list []Proposal
	for _, g := range r.gates() {
		for _, goal := range r.goals() {
			s := r.section(g, goal)
			if r.lines(r.check, goal) > maxLines && r.worksBefore(goal) || !s.cover(r.check) {
				continue
			}
			message := g.title("from the check to " + r.goalName(goal))
			// A deferred unlock is worth a wider section only if it saves unlocks.
			if short := r.section(g, goal); !s.busy && (s.branched || !s.trailing) && short.coverToEnd(r.check) {
				short.review, short.callsBack = s.review, s.callsBack
				list = append(list, r.conclude(short, message)...)
			}
			list = append(list, r.conclude(s, message)...)
		}
	}
	return list
}

func (r *race) section(g gate, goal token.Pos) *section {
	return &section{Package: r.Package, Draft: r.NewDraft(), gate: g, goal: goal, direct: r.startsAct()}
}

// startsAct reports whether the act is left to a goroutine, which would escape
// the lock. Only a teardown may be waited for instead.
func (r *race) startsAct() bool {
	site := source.Beside(r.Act, r.Read)
	return r.Check == rules.StaleShutdown && site.Instr.Op == model.Go
}

// conclude completes a section's draft with what the rival must do.
func (r *race) conclude(s *section, message string) []Proposal {
	if !r.install(s) {
		return nil
	}
	return []Proposal{{Draft: s.Draft, Message: message + s.forRivals(), Review: s.review, SafeOnly: s.direct || s.callsBack}}
}

// forRivals completes a message with what install has done.
func (s *section) forRivals() string {
	switch {
	case !s.lockedWrites:
		return ""
	case s.state != nil:
		return ", and take it to change " + s.state.Name()
	}
	return ", and take it to change what is checked"
}

func (g gate) title(extent string) string {
	if g.state != nil {
		return fmt.Sprintf("Hold a new lock, %s, %s", g.expr, extent)
	}
	if g.path == "" {
		return fmt.Sprintf("Keep %s locked %s", g.expr, extent)
	}
	return fmt.Sprintf("Hold %s %s", g.expr, extent)
}

// goalName names a step, or the statement that begins at goal.
func (r *race) goalName(goal token.Pos) string {
	if at, ok := r.placeOf(goal); ok && at.stmt().Pos() == goal && callIn(at.stmt()) != nil {
		return r.describe(callIn(at.stmt()))
	}
	return r.Files.Act(goal)
}

// goals returns the places that a section from the check might have to reach.
func (r *race) goals() []token.Pos {
	goals := []token.Pos{r.act}
	if claim := r.claim(); claim.IsValid() {
		goals = []token.Pos{claim, max(claim, r.act)}
	}
	if last := r.lastMark(); last.IsValid() {
		goals = []token.Pos{last}
	}
	// A teardown may take several steps, of which the act is the first.
	if at, ok := r.placeOf(r.act); ok && r.Check != rules.LateAcquire {
		for _, s := range slices.Backward(at.rest()) {
			if _, returns := s.(*ast.ReturnStmt); r.lockOp(s) == nil && (!returns || r.firstEffect([]ast.Stmt{s}, r.isQuiet) != nil) {
				goals = append(goals, max(s.Pos(), goals[0]))
				break
			}
		}
	}
	return slices.Compact(goals)
}

// lastMark returns where a shutdown, after its act, last unlists or marks what
// it has torn down. Until then a rival would take that for alive.
func (r *race) lastMark() (last token.Pos) {
	if r.Check != rules.StaleShutdown {
		return token.NoPos
	}
	for _, at := range r.places(r.act, false) {
		for _, outer := range at.rest() {
			for s := range each[ast.Stmt](outer) {
				if r.flagSetBy(s) != nil || callIn(s) != nil && r.builtin(callIn(s)) == "delete" && !isLocal(r.variable(callIn(s).Args[0])) {
					last = s.Pos()
				}
			}
		}
		if r.leaves(at.list, at.stmt().Pos()) {
			break
		}
	}
	return last
}

// claim returns where a closer sets the flag that it has checked, if it does so
// in the same function.
func (r *race) claim() token.Pos {
	if r.Check != rules.DoubleClose {
		return token.NoPos
	}
	check := source.Beside(r.Read, r.Act)
	for _, write := range r.Writes {
		for site := write; r.check.IsValid() && site.In != nil; site = site.In.Caller {
			if source.IsLocal(site) && source.Host(site) == source.Host(check) && r.called(site, check) > r.check {
				return r.called(site, check)
			}
		}
	}
	return token.NoPos
}
