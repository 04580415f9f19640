package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Ten runs, of which every other one is cold, print the same races of every
// check, with the same schedules and fixes.
func TestOutputIsAlwaysTheSame(t *testing.T) {
	t.Parallel()
	samples, err := filepath.Glob(filepath.Join("..", "..", "passes", "*", "testdata", "a.go"))
	if err != nil || len(samples) == 0 {
		t.Fatal("no samples: ", err)
	}
	dir, files := t.TempDir(), map[string]string{"go.mod": goMod}
	for i, name := range samples {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[fmt.Sprintf("p%d/a.go", i)] = string(text)
	}
	writeFiles(t, dir, files)

	var want string
	for _, threads := range []int{1, 2, 3, 8, 32} {
		cache := t.TempDir()
		for _, state := range []string{"cold", "warm"} {
			cmd := exec.Command("closerace", "-strict", "-unsafe-fixes")
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "CLOSERACE_CACHE="+cache, "GOWORK=off", fmt.Sprint("GOMAXPROCS=", threads))
			stdout, stderr := runRacy(t, cmd)
			if got := stdout + stderr; want == "" {
				want = got
			} else if got != want {
				t.Fatalf("%s, with %d threads, got\n%s\nwant\n%s", state, threads, got, want)
			}
		}
	}
	if n := strings.Count(want, "\n  help: "); n < len(samples) {
		t.Errorf("only %d findings were compared:\n%s", n, want)
	}
}
