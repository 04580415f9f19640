package finding

import (
	"cmp"
	"fmt"
)

// An Identity is what stays the same about a finding when its lines move, its
// file is reformatted or renamed, or its message is reworded.
type Identity struct {
	Package, Function, Check, Act, Read string
}

// Identity returns the identity of f. Two findings in one function may share it.
func (f *Finding) Identity() Identity {
	return Identity{f.Package, f.Function, f.Rule(), f.Act, f.Read}
}

// Compare orders identities by their fields.
func (id Identity) Compare(other Identity) int {
	return cmp.Or(
		cmp.Compare(id.Package, other.Package), cmp.Compare(id.Function, other.Function), cmp.Compare(id.Check, other.Check),
		cmp.Compare(id.Act, other.Act), cmp.Compare(id.Read, other.Read))
}

// Fingerprints returns a distinct digest for each finding, made of its identity
// and the number of earlier findings that share it.
func Fingerprints(findings []Finding) []string {
	seen := map[Identity]int{}
	prints := make([]string, len(findings))
	for i, f := range findings {
		id := f.Identity()
		prints[i] = fingerprint(fmt.Sprintf("%q %q %q %q %q %d", id.Package, id.Function, id.Check, id.Act, id.Read, seen[id]))
		seen[id]++
	}
	return prints
}

// Fingerprint returns the digest of a failure.
func (f Failure) Fingerprint() string { return fingerprint(f.Message) }

func fingerprint(text string) string { return Hash([]byte(text))[:32] }
