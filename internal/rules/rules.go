// Package rules holds the six checks. Each states its rule over the events of
// a run, asks for the schedules that confirm it, and words the finding.
//
// The vocabulary: the subject checks shared state, there is a gap, and then it
// acts. A rival changes the state in the gap. A race is reported only if the
// act happens in that schedule, and not when the rival runs first.
package rules

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/closerace/closerace/internal/explore"
	"github.com/closerace/closerace/internal/interp"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/source"
)

// The names of the checks.
const (
	LateAcquire   = "lateacquire"
	StaleShutdown = "staleshutdown"
	StaleSnapshot = "stalesnapshot"
	EarlyClose    = "earlyclose"
	DoubleClose   = "doubleclose"
	LateUse       = "lateuse"
)

// precedence orders the checks for when two describe one race.
var precedence = []string{EarlyClose, StaleSnapshot, DoubleClose, LateAcquire, StaleShutdown, LateUse}

// A Race is a confirmed finding.
type Race struct {
	Check   string
	At      interp.Site
	Message string
	Help    string
	Guess   string // what it takes for granted, if it belongs to the strict tier
	Steps   []Step

	// The sites of the stale read, of the step that it makes wrong, of the
	// rival's write and of the wait, where the race has them.
	Read, Act, Write, Wait interp.Site

	nils bool // the act uses a field that the rival has cleared
	// Again is the teardown that backing out repeats, if that is the harm.
	Again interp.Site
	// Writes holds the Write of every schedule that was seen to reach the race.
	Writes []interp.Site
	// Type is the one whose states it was found in; nil for the package's variables.
	Type *model.Type
}

// A Step is a line of a race's schedule.
type Step struct {
	Pos, End token.Pos
	Rival    bool
	Thread   string
	Note     string
	Fatal    bool // the step that goes wrong
}

// Find returns the races in a package, in order of position.
func Find(pkg *model.Package, files source.Files) ([]*Race, []explore.Note) {
	return FindIn(pkg, files, func(*model.Type) bool { return true }, func(*explore.World) {})
}

// FindIn is Find for the types that want accepts. It shows each world to also.
func FindIn(pkg *model.Package, files source.Files, want func(*model.Type) bool, also func(*explore.World)) ([]*Race, []explore.Note) {
	f := &finder{files: files}
	notes := explore.Package(pkg, want, func(w *explore.World) {
		f.World = w
		for g := range f.gaps {
			if op := g.Subject.Op; op.Reaper() || g.Rival != nil && g.Rival.Op.Member() && op.Func.Weight >= 2*maxStubWeight {
				f.add(staleShutdown(g))
				continue
			}
			for _, rule := range []func(*gap) *Race{doubleClose, lateAcquire, lateUse, staleShutdown, staleCopy} {
				f.add(rule(g))
			}
		}
		f.staleSnapshots()
		f.earlyCloses()
		also(w)
	})
	return merge(f.races), notes
}

type finder struct {
	*explore.World
	files source.Files
	races []*Race
}

func (f *finder) add(r *Race) {
	if r == nil || !source.IsLocal(r.At) {
		return
	}
	i := slices.IndexFunc(f.races, func(old *Race) bool { return old.Check == r.Check && old.At.Instr == r.At.Instr })
	r.Type, r.Writes = f.Type, []interp.Site{r.Write}
	if i >= 0 {
		f.races[i].Writes = append(f.races[i].Writes, r.Write)
	}
	if i < 0 {
		f.races = append(f.races, r)
	} else if f.races[i].Guess != "" && r.Guess == "" {
		f.races[i] = r
	}
}

// merge leaves one finding for each race.
func merge(races []*Race) []*Race {
	slices.SortStableFunc(races, func(a, b *Race) int {
		return cmp.Or(
			cmp.Compare(min(len(a.Guess), 1), min(len(b.Guess), 1)),
			cmp.Compare(slices.Index(precedence, a.Check), slices.Index(precedence, b.Check)),
			cmp.Compare(a.At.Instr.Pos, b.At.Instr.Pos))
	})
	var kept []*Race
	for _, r := range races {
		if !slices.ContainsFunc(kept, r.same) && !slices.ContainsFunc(races, r.mirrors) {
			kept = append(kept, r)
		}
	}
	slices.SortStableFunc(kept, func(a, b *Race) int { return cmp.Compare(a.At.Instr.Pos, b.At.Instr.Pos) })
	return kept
}

// same reports whether two findings describe one race: one step goes wrong in
// both, or both come of one stale check.
func (r *Race) same(other *Race) bool {
	switch {
	case r.At.Instr == other.At.Instr:
		return true
	case r.Check != other.Check && written(r.Act) == written(other.Act):
		return true
	case r.Check == StaleShutdown && other.Check == LateAcquire && written(r.Write) == written(other.Act) && source.Host(r.At) == source.Host(other.At):
		return true
	case r.Check == LateUse && other.Check == LateUse && written(r.Write) == written(other.Write) &&
		(source.Host(r.At) == source.Host(other.At) || written(r.Read) == written(other.Read) && r.nils && other.nils):
		return true
	case r.Check == other.Check && (r.Check == EarlyClose || r.Check == StaleSnapshot):
		return source.Host(r.At) == source.Host(other.At) && written(r.Act) == written(other.Act)
	}
	return r.follows(other) || other.follows(r)
}

// follows reports whether r's stale read is made by other's check.
func (r *Race) follows(other *Race) bool {
	if r.Read.Instr == nil || other.Read.Instr == nil {
		return false
	}
	check := source.Beside(other.Read, other.At).Instr
	return slices.ContainsFunc(source.Stack(r.Read), func(s interp.Site) bool { return s.Instr == check })
}

// mirrors reports whether r is a stale shutdown, other, as its victim sees it.
func (r *Race) mirrors(other *Race) bool {
	return r.Check == LateAcquire && other.Check == StaleShutdown && other.Guess == "" &&
		written(r.Act) == written(other.Write) &&
		slices.ContainsFunc(source.Stack(r.Write), func(s interp.Site) bool { return s.Instr == other.At.Instr || s.Instr == written(other.Act) })
}

func written(s interp.Site) *model.Instr { return source.Written(s).Instr }
