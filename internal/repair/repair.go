// Package repair finds a fix for each race: the first proposal that passes its
// checks, a safe one if there is any.
package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/closerace/closerace/internal/finding"
	"github.com/closerace/closerace/internal/lower"
	"github.com/closerace/closerace/internal/model"
	"github.com/closerace/closerace/internal/repair/propose"
	"github.com/closerace/closerace/internal/repair/rewrite"
	"github.com/closerace/closerace/internal/repair/verify"
	"github.com/closerace/closerace/internal/rules"
)

// maxSearches bounds the proposals for one race that get the costly checks.
const maxSearches = 4

// A Package is one whose races are to be repaired.
type Package struct {
	Input    lower.Input
	Model    *model.Package
	ReadFile func(name string) ([]byte, error)
	Unsafe   bool // offer fixes that need review too
}

// An Outcome is what came of the attempt to repair a race.
type Outcome struct {
	Fix      *finding.Fix // nil if no proposal passed
	Rejected []string     // each proposal that did not, and why

	changes []rewrite.Change
}

// Fixes returns an outcome for each race.
func Fixes(pkg Package, races []*rules.Race) []Outcome {
	if len(races) == 0 {
		return nil
	}
	in := pkg.Input
	r := &repairer{
		Package:  pkg,
		syntax:   &propose.Package{Sources: &rewrite.Sources{Fset: in.Fset, Files: in.Files, Path: in.Pkg.Path(), Read: pkg.ReadFile}, Pkg: in.Pkg, Info: in.Info},
		original: verify.New(in, pkg.Model),
	}
	outcomes := make([]Outcome, len(races))
	for i, race := range races {
		outcomes[i] = r.repair(race)
	}
	r.combine(races, outcomes)
	return outcomes
}

type repairer struct {
	Package
	syntax   *propose.Package
	original *verify.Package
}

// A candidate is a proposal that has passed the cheap checks.
type candidate struct {
	propose.Proposal
	changes []rewrite.Change
	checked *verify.Change
}

func (r *repairer) repair(race *rules.Race) Outcome {
	var out Outcome
	reject := func(p propose.Proposal, why string) { out.Rejected = append(out.Rejected, p.Message+": "+why) }
	searches := 0
	passes := func(c candidate) bool {
		if searches++; searches > maxSearches {
			reject(c.Proposal, "too many others were tried first")
		} else if err := c.checked.Removes(race); err != nil {
			reject(c.Proposal, err.Error())
		} else {
			out.changes = c.changes
			out.Fix = &finding.Fix{Message: c.Message, Review: c.Review, Edits: edits(c.changes)}
		}
		return out.Fix != nil
	}
	var unsafe []candidate
	tried := map[string]bool{}
	for _, p := range r.syntax.For(race) {
		changes, err := p.Apply()
		if key := digest(changes); err == nil && (tried[key] || len(changes) == 0) {
			continue
		} else if tried[key] = true; err != nil {
			reject(p, err.Error())
			continue
		}
		c := candidate{Proposal: p, changes: changes}
		if c.Review == "" || r.Unsafe {
			if c.checked, err = r.original.Change(changes); err != nil {
				reject(p, err.Error())
				continue
			}
			c.Review = strings.Join(slices.DeleteFunc([]string{c.Review, c.checked.Review}, func(s string) bool { return s == "" }), "; ")
		}
		switch {
		case c.Review == "":
			if passes(c) {
				return out
			}
		case r.Unsafe:
			unsafe = append(unsafe, c)
		default:
			reject(p, "it needs -unsafe-fixes, as "+c.Review)
		}
	}
	searches = 0
	for _, c := range unsafe {
		if passes(c) {
			break
		}
	}
	return out
}

// digest tells apart proposals that come to different texts.
func digest(changes []rewrite.Change) string {
	var key strings.Builder
	for _, c := range changes {
		fmt.Fprintln(&key, c.Name, finding.Hash([]byte(c.New)))
	}
	return key.String()
}
