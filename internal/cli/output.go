package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/closerace/closerace/internal/driver"
	"github.com/closerace/closerace/internal/report"
)

// write prints the findings on stdout, and all else on stderr.
func write(opts *options, result *driver.Result) error {
	r := &report.Report{Findings: result.Findings, Failures: result.Failures, Dir: opts.Dir}
	out, err := render(r, opts.format, styleOf(os.Stdout))
	if err != nil {
		return err
	}
	if _, err := os.Stdout.Write(out); err != nil {
		return err
	}
	if opts.debug {
		debug(opts.Dir, result)
	}
	for _, warning := range result.Warnings {
		say("warning: %s", warning)
	}
	for _, failure := range result.Failures {
		say("%s", shorten(opts.Dir, failure.Message))
	}
	return nil
}

func render(r *report.Report, format string, style report.Style) ([]byte, error) {
	switch format {
	case "compact":
		return r.Compact(style), nil
	case "json":
		return r.JSON()
	}
	return r.Text(style), nil
}

func debug(dir string, result *driver.Result) {
	for _, note := range result.Notes {
		say("debug: %s: %s: %s", note.Start.In(report.ShortPath(dir, note.File)), note.Function, note.Text)
	}
	for _, pkg := range result.Analysed {
		say("debug: analysed %s", pkg)
	}
	say("debug: %s not in the cache", count(len(result.Analysed), "package was", "packages were"))
}

// shorten makes the file names that start a message's lines relative to dir.
func shorten(dir, message string) string {
	prefix := dir + string(filepath.Separator)
	return strings.NewReplacer("\t"+prefix, "\t", "in "+prefix, "in ").Replace(message)
}

// say writes a message on stderr. It may quote source text and file names.
func say(format string, args ...any) {
	var b strings.Builder
	for line := range strings.SplitSeq(fmt.Sprintf("closerace: "+format, args...), "\n") {
		text := strings.TrimLeft(line, "\t")
		b.WriteString(line[:len(line)-len(text)] + report.Printable(text) + "\n")
	}
	fmt.Fprint(os.Stderr, b.String())
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
