package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The command is killed as soon as it is seen to write. Wherever that catches
// it, each file is the old or the new one, and another run finishes the job.
func TestKilledFixLeavesFilesWhole(t *testing.T) {
	t.Parallel()
	sample, err := os.ReadFile(filepath.Join("..", "..", "testdata", "sample", "pool.go"))
	if err != nil {
		t.Fatal(err)
	}
	// A long file takes a while to write.
	old := string(sample) + "\n" + strings.Repeat("// "+strings.Repeat("x", 1000)+"\n", 200)
	fixed := strings.Replace(old, "\tp.mu.Unlock()\n\tp.wg.Add(1)\n", "\tp.wg.Add(1)\n\tp.mu.Unlock()\n", 1)
	dir, cache := t.TempDir(), t.TempDir()
	files := map[string]string{"go.mod": goMod}
	var names []string
	for i := range 20 {
		name := fmt.Sprintf("p%02d/pool.go", i)
		files[name], names = old, append(names, filepath.Join(dir, name))
	}
	writeFiles(t, dir, files)
	countFixed := func(names ...string) (n int) {
		for _, name := range names {
			switch text, err := os.ReadFile(name); {
			case err == nil && string(text) == fixed:
				n++
			case err != nil || string(text) != old:
				t.Errorf("%s is neither old nor new: %d bytes, %v", name, len(text), err)
			}
		}
		return n
	}
	command := func() *exec.Cmd {
		cmd := exec.Command("closerace", "-fix")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CLOSERACE_CACHE="+cache, "GOWORK=off")
		return cmd
	}

	cmd := command()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && !t.Failed() && countFixed(names[0]) == 0 {
		time.Sleep(100 * time.Microsecond)
	}
	_ = cmd.Process.Kill() // it may have ended already
	<-ended
	n := countFixed(names...)
	if t.Logf("killed with %d of %d files fixed", n, len(names)); n == 0 {
		t.Fatal("the command ended without fixing anything")
	}
	if out, err := command().CombinedOutput(); err != nil || countFixed(names...) != len(names) {
		t.Errorf("the second run did not finish the job: %v\n%s", err, out)
	}
}
