// Package checkdoc reads a check's documentation from its doc.go, which is the
// one source of the package comment, of -explain and of the manual's page.
package checkdoc

import (
	"go/doc/comment"
	"strings"
)

// Extract returns an analyzer's Doc, given the text of a doc.go whose comment
// goes on from its first paragraph with "# Analyzer NAME" and "NAME: summary".
func Extract(source, name string) string {
	var text strings.Builder
	for line := range strings.Lines(source) {
		if line, ok := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "//"); ok && !strings.HasPrefix(line, "go:") {
			text.WriteString(strings.TrimPrefix(line, " ") + "\n")
		}
	}
	_, doc, _ := strings.Cut(text.String(), "# Analyzer "+name+"\n\n"+name+": ")
	return strings.TrimSpace(doc)
}

// Summary returns the first line of a Doc.
func Summary(doc string) string {
	summary, _, _ := strings.Cut(doc, "\n")
	return summary
}

// Markdown returns a check's page.
func Markdown(name, doc string) string {
	summary, rest, _ := strings.Cut(doc, "\n")
	page := "# " + name + "\n\nReports " + summary + ".\n"
	printer := &comment.Printer{HeadingLevel: 2, HeadingID: func(*comment.Heading) string { return "" }}
	for _, block := range new(comment.Parser).Parse(rest).Content {
		if code, ok := block.(*comment.Code); ok {
			page += "\n```go\n" + code.Text + "```\n"
		} else {
			page += "\n" + string(printer.Markdown(&comment.Doc{Content: []comment.Block{block}}))
		}
	}
	return page
}
