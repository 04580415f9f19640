package driver

import (
	"encoding/json"
	"errors"
	"path/filepath"

	"golang.org/x/tools/go/analysis"
	"honnef.co/go/tools/lintcmd/runner"

	"github.com/closerace/closerace/internal/finding"
	"github.com/closerace/closerace/internal/suite"
)

// A verdict is all that the analysis of one package yields. The runner caches
// only diagnostics and drops errors, so it travels as the text of a diagnostic.
type verdict struct {
	Dir      string // where the package lay when it was analysed
	Findings []finding.Finding
	Notes    []Note
	Err      string
}

// carrier returns the analyzer that reports each package's verdict.
func carrier(s *suite.Suite) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:     "closerace",
		Doc:      "report the verdict on a package as JSON",
		Requires: []*analysis.Analyzer{s.Detect},
		Run: func(pass *analysis.Pass) (any, error) {
			if len(pass.Files) == 0 {
				return nil, nil
			}
			result := pass.ResultOf[s.Detect].(*suite.Result)
			v := verdict{Dir: sourceDir(pass)}
			if result.Err != nil {
				v.Err = result.Err.Error()
			}
			for _, race := range result.Races {
				v.Findings = append(v.Findings, race.Finding(pass))
			}
			for _, misuse := range result.Misuses {
				v.Findings = append(v.Findings, misuse.Finding(pass))
			}
			for _, note := range result.Notes {
				v.Notes = append(v.Notes, Note{finding.SpanOf(pass.Fset, note.Pos, note.Pos), note.Function, note.Text, note.Limit})
			}
			text, err := json.Marshal(v)
			pass.Report(analysis.Diagnostic{Pos: pass.Files[0].Package, Message: string(text)})
			return nil, err
		},
	}
}

// sourceDir returns the package's folder. The files that cgo writes lie
// elsewhere and have no extension, but their line directives point back.
func sourceDir(pass *analysis.Pass) string {
	for _, adjusted := range []bool{false, true} {
		for _, file := range pass.Files {
			if name := pass.Fset.PositionFor(file.Package, adjusted).Filename; filepath.Ext(name) == ".go" {
				return filepath.Dir(name)
			}
		}
	}
	return ""
}

// readVerdict returns the verdict on a package that has not failed.
func readVerdict(result runner.Result) (*verdict, error) {
	data, err := result.Load()
	if err != nil {
		return nil, err
	}
	if len(data.Diagnostics) == 0 {
		// The runner skips such a package, and forgets that it did.
		return nil, errors.New("it has a file of 50 MB or more")
	}
	v := new(verdict)
	if err := json.Unmarshal([]byte(data.Diagnostics[0].Message), v); err != nil {
		return nil, err
	}
	if v.Err != "" {
		return nil, errors.New(v.Err)
	}
	v.moveTo(packageDir(result.Package))
	return v, nil
}

// moveTo corrects the file names of a verdict from another checkout.
func (v *verdict) moveTo(dir string) {
	if v.Dir == dir || v.Dir == "" {
		return
	}
	move := func(name *string) {
		if rel, err := filepath.Rel(v.Dir, *name); err == nil {
			*name = filepath.Join(dir, rel)
		}
	}
	for i := range v.Findings {
		for name := range v.Findings[i].FileNames {
			move(name)
		}
	}
	for i := range v.Notes {
		move(&v.Notes[i].File)
	}
}
