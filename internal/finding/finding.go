// Package finding defines a race as the command stores and prints it: plain
// data, with its positions resolved.
package finding

import "cmp"

// A Finding is one race.
type Finding struct {
	Check   string
	Message string // one line that stands alone
	Help    string
	Guess   string // what it takes for granted, if it belongs to the strict tier

	Package  string // the import path
	Function string // the declaration that it lies in: "(*Pool).Submit"
	Span
	Steps []Step
}

// A Span is a range of a file. Lines and columns count from 1, columns in bytes.
type Span struct {
	File       string
	Start, End Point
}

// A Point is a place in a file.
type Point struct{ Line, Column int }

// A Step is a line of the schedule.
type Step struct {
	Span
	Rival  bool   // the second goroutine takes it
	Thread string // what that goroutine runs
	Note   string
	Fatal  bool // the step that goes wrong
}

// Compare orders findings by position.
func Compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.File, b.File), cmp.Compare(a.Start.Line, b.Start.Line), cmp.Compare(a.Start.Column, b.Start.Column),
		cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
}
