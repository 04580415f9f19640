// Package golangci is closerace's module plugin for golangci-lint. Importing it
// registers the linter "closerace".
package golangci

import (
	"fmt"
	"slices"
	"strings"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/closerace/closerace/analyzer"
	"github.com/closerace/closerace/internal/suite"
)

func init() { register.Plugin("closerace", newPlugin) }

// settings are named after the command's flags.
type settings struct {
	Checks      []string `json:"checks"`
	Strict      bool     `json:"strict"`
	Test        bool     `json:"test"`
	UnsafeFixes bool     `json:"unsafe-fixes"`
}

type plugin struct {
	checks   []string
	settings suite.Settings
}

func newPlugin(conf any) (register.LinterPlugin, error) {
	s, err := register.DecodeSettings[settings](conf)
	if err != nil {
		return nil, fmt.Errorf("%w; the settings are checks (a list), strict, test and unsafe-fixes", err)
	}
	if s.Checks == nil {
		s.Checks = []string{"all"}
	}
	checks, err := suite.Select(strings.Split(strings.Join(s.Checks, ","), ","))
	if err != nil {
		return nil, fmt.Errorf("checks: %w", err)
	}
	// If we dropped what //nolint covers, nolintlint would call the comment unused.
	return &plugin{checks, suite.Settings{Strict: s.Strict, Tests: s.Test, UnsafeFixes: s.UnsafeFixes, LeaveNolint: true}}, nil
}

func (p *plugin) GetLoadMode() string { return register.LoadModeTypesInfo }

func (p *plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	s := suite.New(p.settings)
	var analyzers []*analysis.Analyzer
	for _, a := range analyzer.Analyzers() {
		if slices.Contains(p.checks, a.Name) {
			analyzers = append(analyzers, adapt(s.Check(a.Name, a.Doc)))
		}
	}
	return analyzers, nil
}

// adapt trims diagnostics to what golangci-lint can take. It would make an
// issue of each step of a schedule, and apply only part of a fix that touches
// another file.
func adapt(a *analysis.Analyzer) *analysis.Analyzer {
	run := a.Run
	a.Run = func(pass *analysis.Pass) (any, error) {
		own := *pass
		own.Report = func(d analysis.Diagnostic) {
			d.Related = nil
			d.SuggestedFixes = slices.DeleteFunc(d.SuggestedFixes, func(fix analysis.SuggestedFix) bool {
				return slices.ContainsFunc(fix.TextEdits, func(edit analysis.TextEdit) bool {
					return pass.Fset.File(edit.Pos) != pass.Fset.File(d.Pos)
				})
			})
			pass.Report(d)
		}
		return run(&own)
	}
	return a
}
