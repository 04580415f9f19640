package driver

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
	"honnef.co/go/tools/config"
	"honnef.co/go/tools/lintcmd/runner"

	"github.com/closerace/closerace/internal/store"
	"github.com/closerace/closerace/internal/suite"
	"github.com/closerace/closerace/internal/target"
)

// setUp returns a module of one package that imports nothing, and an empty cache.
func setUp(t *testing.T) (dir string) {
	t.Setenv("CLOSERACE_CACHE", t.TempDir())
	t.Setenv("GOCACHEPROG", "")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	write(t, dir, "go.mod", "module example.com/m\n\ngo 1.26.0\n")
	write(t, dir, "m.go", "package m\n")
	return dir
}

func write(t *testing.T, dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestErrorOfTheAnalysis(t *testing.T) {
	dir := setUp(t)
	s := suite.New(suite.Settings{})
	s.Detect.Run = func(*analysis.Pass) (any, error) { return &suite.Result{Err: errors.New("it broke")}, nil }
	for _, state := range []string{"cold", "warm"} {
		engine, err := runner.New(config.Config{}, store.Open())
		if err != nil {
			t.Fatal(err)
		}
		results, err := engine.Run(&packages.Config{Dir: dir}, []*analysis.Analyzer{carrier(s)}, []string{"."})
		if err != nil {
			t.Fatal(err)
		}
		r := new(run)
		r.collect(&target.Group{Dir: dir}, results)
		if len(r.Failures) != 1 || !strings.Contains(r.Failures[0].Message, "it broke") {
			t.Errorf("%s: got the failures %v", state, r.Failures)
		}
	}
}

// The runner skips a huge file, and caches that as a clean result.
func TestHugeFile(t *testing.T) {
	dir := setUp(t)
	write(t, dir, "huge.go", "package m\n\nvar V int\n"+strings.Repeat(strings.Repeat(" ", 1023)+"\n", 50<<10))
	for _, state := range []string{"cold", "warm"} {
		r := Run(store.Open(), Options{Dir: dir, Args: []string{"."}})
		if len(r.Failures) != 1 || !strings.Contains(r.Failures[0].Message, "50 MB") {
			t.Errorf("%s: got the failures %v", state, r.Failures)
		}
	}
}
