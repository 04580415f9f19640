// Package printable makes source text and file names safe to show on a terminal.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Line returns text as one line that a terminal will only display:
// control characters and those that reorder text are spelled as in Go.
func Line(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// Lines is like Line, but keeps line breaks and indentation.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		rest := strings.TrimLeft(line, "\t")
		lines[i] = line[:len(line)-len(rest)] + Line(rest)
	}
	return strings.Join(lines, "\n")
}
