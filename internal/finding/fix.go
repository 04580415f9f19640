package finding

import (
	"crypto/sha256"
	"encoding/hex"
)

// A Fix is a change that removes a race. It has been type-checked and analysed.
type Fix struct {
	Message string // what it does: "Call p.wg.Add before p.mu is released"
	// Review says what the analysis could not vouch for. A safe fix has none.
	Review string
	// Later marks a fix that is right by itself, but not together with the
	// unmarked fixes of its package. It must wait for another round.
	Later bool
	Edits []Edit // by file, then by offset
}

// Title is the fix's one line, which owns up to what needs review.
func (f *Fix) Title() string {
	if f.Review != "" {
		return f.Message + " (unsafe: " + f.Review + ")"
	}
	return f.Message
}

// An Edit replaces whole lines of a file. Its positions are those of the bytes
// on disk, whatever //line directives say.
type Edit struct {
	File     string
	Hash     string // of the file that was analysed
	Offset   int    // of Old, in bytes
	Line     int    // of Old, from 1
	Old, New string // either may be empty; line ends are the file's own
}

// End returns the offset just after the text that is replaced.
func (e Edit) End() int { return e.Offset + len(e.Old) }

// Hash returns the digest by which an Edit knows its file.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
