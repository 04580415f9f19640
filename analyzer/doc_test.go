package analyzer_test

import (
	"flag"
	"go/doc/comment"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/closerace/closerace/analyzer"
	"github.com/closerace/closerace/internal/checkdoc"
)

var update = flag.Bool("update", false, "write docs/checks from the checks' doc.go files")

func TestValid(t *testing.T) {
	if err := analysis.Validate(analyzer.Analyzers()); err != nil {
		t.Fatal(err)
	}
}

// A check reports the marked line of its racy example. No other check reports
// that example, and none reports the right one.
func TestExamples(t *testing.T) {
	files := map[string]string{"go.mod": "module example\n\ngo 1.26.0\n"}
	for _, a := range analyzer.Analyzers() {
		examples := codeBlocks(a.Doc)
		if len(examples) != 2 || strings.Count(examples[0], "// race") != 1 {
			t.Fatalf("%s: want a racy example with one marked line, and a right one; got %q", a.Name, examples)
		}
		racy, right := examples[0], examples[1]
		files[a.Name+"/racy/a.go"] = program(strings.Replace(racy, "// race", `// want "^`+a.Name+`: "`, 1))

		// The right example shows only the function that changes.
		signature, _, _ := strings.Cut(right, "\n")
		function := regexp.MustCompile(`(?s)` + regexp.QuoteMeta(signature) + `\n.*?\n}\n`)
		files[a.Name+"/right/a.go"] = program(function.ReplaceAllLiteralString(racy, right))
	}
	dir := t.TempDir()
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
	analysistest.Run(t, dir, together(analyzer.Analyzers()), "./...")
}

// codeBlocks returns the blocks of code in a Doc.
func codeBlocks(doc string) []string {
	var examples []string
	for _, block := range new(comment.Parser).Parse(doc).Content {
		if code, ok := block.(*comment.Code); ok {
			examples = append(examples, code.Text)
		}
	}
	return examples
}

func program(example string) string {
	if strings.Contains(example, "atomic.") {
		return "package a\n\nimport \"sync/atomic\"\n\n" + example
	}
	return "package a\n\nimport \"sync\"\n\n" + example
}

// together returns an analyzer that runs all checks, and names the one that speaks.
func together(checks []*analysis.Analyzer) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "together", Doc: "run all checks", Requires: checks[0].Requires,
		Run: func(pass *analysis.Pass) (any, error) {
			for _, check := range checks {
				own := *pass
				own.Report = func(d analysis.Diagnostic) { pass.Reportf(d.Pos, "%s: %s", check.Name, d.Message) }
				if _, err := check.Run(&own); err != nil {
					return nil, err
				}
			}
			return nil, nil
		},
	}
}

func TestManual(t *testing.T) {
	for _, a := range analyzer.Analyzers() {
		name := filepath.Join("..", "docs", "checks", a.Name+".md")
		want := checkdoc.Markdown(a.Name, a.Doc) + "\n<!-- From passes/" + a.Name + "/doc.go, by go test ./analyzer -update. -->\n"
		if *update {
			write(t, name, want)
		}
		if got, err := os.ReadFile(name); err != nil || string(got) != want {
			t.Errorf("%s is out of date (read error: %v); run go test ./analyzer -update", name, err)
		}
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
