package golangci

import (
	"encoding/json"
	"go/token"
	"strings"
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"
)

func TestSettings(t *testing.T) {
	newLinter, err := register.GetPlugin("closerace")
	if err != nil {
		t.Fatal(err)
	}
	for conf, want := range map[string]string{
		`null`: "lateacquire staleshutdown stalesnapshot earlyclose doubleclose lateuse",
		`{"checks": ["all", "-lateacquire", "-lateuse"]}`:                             "staleshutdown stalesnapshot earlyclose doubleclose",
		`{"checks": ["lateuse"], "strict": true, "test": true, "unsafe-fixes": true}`: "lateuse",
		`{"checks": ["late"]}`: `error: checks: unknown check "late"`,
		`{"checks": []}`:       "error: checks: no check",
		`{"strikt": true}`:     `error: decoding settings: json: unknown field "strikt"`,
	} {
		var got []string
		if linter, err := newLinter(json.RawMessage(conf)); err != nil {
			got = append(got, "error: "+err.Error())
		} else {
			analyzers, err := linter.BuildAnalyzers()
			if err != nil {
				t.Fatal(err)
			}
			for _, a := range analyzers {
				got = append(got, a.Name)
			}
		}
		if text := strings.Join(got, " "); text != want && !(strings.HasPrefix(want, "error") && strings.HasPrefix(text, want)) {
			t.Errorf("%s: got %s, want %s", conf, text, want)
		}
	}
}

func TestAdapt(t *testing.T) {
	fset := token.NewFileSet()
	here, there := fset.AddFile("a.go", -1, 9).Pos(1), fset.AddFile("b.go", -1, 9).Pos(1)
	a := adapt(&analysis.Analyzer{Run: func(pass *analysis.Pass) (any, error) {
		pass.Report(analysis.Diagnostic{
			Pos: here, Related: []analysis.RelatedInformation{{Pos: here}},
			SuggestedFixes: []analysis.SuggestedFix{
				{Message: "two files", TextEdits: []analysis.TextEdit{{Pos: here}, {Pos: there}}},
				{Message: "one file", TextEdits: []analysis.TextEdit{{Pos: here}}},
			},
		})
		return nil, nil
	}})
	var got []analysis.Diagnostic
	if _, err := a.Run(&analysis.Pass{Fset: fset, Report: func(d analysis.Diagnostic) { got = append(got, d) }}); err != nil {
		t.Fatal(err)
	}
	if len(got) != 1 || got[0].Related != nil || len(got[0].SuggestedFixes) != 1 || got[0].SuggestedFixes[0].Message != "one file" {
		t.Errorf("got %+v, want no steps, and only the fix in one file", got)
	}
}
