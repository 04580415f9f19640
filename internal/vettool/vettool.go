// Package vettool runs the checks under go vet -vettool.
package vettool

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/version"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/closerace/closerace/internal/toolchain"
)

// Invoked reports whether the arguments are those that go vet gives its tool.
func Invoked(args []string) bool {
	return slices.Equal(args, []string{"-V=full"}) || slices.Equal(args, []string{"-flags"}) || configFile(args) != ""
}

// configFile returns the last argument if it names go vet's configuration.
func configFile(args []string) string {
	if len(args) == 0 || !strings.HasSuffix(args[len(args)-1], ".cfg") {
		return ""
	}
	return args[len(args)-1]
}

// Main analyses the package that go vet asks for, and exits.
func Main(analyzers []*analysis.Analyzer) {
	// The checks share their settings, so -strict is as good as -lateuse.strict.
	analyzers[0].Flags.VisitAll(func(f *flag.Flag) { flag.Var(f.Value, f.Name, f.Usage) })
	if name := configFile(os.Args[1:]); name != "" {
		if err := prepare(name, analyzers); err != nil {
			fmt.Fprintln(os.Stderr, "closerace:", err)
			os.Exit(2)
		}
	}
	unitchecker.Main(analyzers...)
}

func prepare(name string, analyzers []*analysis.Analyzer) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	cfg := new(unitchecker.Config)
	if err := json.Unmarshal(data, cfg); err != nil {
		return fmt.Errorf("%s is not a configuration from go vet: %w", name, err)
	}
	if err := toolchain.Supports(cfg.GoVersion); err != nil {
		return err
	}
	// The go command sets GOVERSION for its tools.
	if release, _, _ := strings.Cut(os.Getenv("GOVERSION"), " "); version.Lang(release) == "go1.26" && cfg.VetxOutput != "" {
		if err := cacheOnlyIfSilent(cfg, analyzers); err != nil {
			return err
		}
		if data, err = json.Marshal(cfg); err != nil {
			return err
		}
		return os.WriteFile(name, data, 0o666)
	}
	if cfg.VetxOnly {
		factsOnly(analyzers)
	}
	return nil
}

// factsOnly spares a dependency the search for races. Unitchecker would run it,
// as it runs all that requires facts, and throw the findings away.
func factsOnly(analyzers []*analysis.Analyzer) {
	for _, a := range analyzers {
		for len(a.Requires) > 0 && len(a.Requires[0].FactTypes) == 0 {
			a.Requires = a.Requires[0].Requires
		}
		a.Run = func(*analysis.Pass) (any, error) { return nil, nil }
	}
}
