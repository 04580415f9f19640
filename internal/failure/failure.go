// Package failure turns a crash in the analysis into an error. Drivers run
// many packages in one process, and one crash must neither take the others
// with it nor pass for a clean result.
package failure

import (
	"fmt"
	"runtime/debug"
)

// Guard calls f. If f panics, the error says so, with the stack.
func Guard(doing string, f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error while %s: %v\n%s", doing, cause, debug.Stack())
		}
	}()
	f()
	return nil
}
