// Package vettool runs the checks under go vet -vettool.
package vettool

import (
	"encoding/json"
	"flag"
	"fmt"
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
		if err := prepare(name); err != nil {
			fmt.Fprintln(os.Stderr, "closerace:", err)
			os.Exit(2)
		}
	}
	unitchecker.Main(analyzers...)
}

func prepare(name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var cfg unitchecker.Config
	if err := json.Unmarshal(data, &cfg); err != nil {
		return fmt.Errorf("%s is not a configuration from go vet: %w", name, err)
	}
	return toolchain.Supports(cfg.GoVersion)
}
