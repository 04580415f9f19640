//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const session = `package session

import "sync/atomic"

type Session struct {
	closed atomic.Bool
	done   chan struct{}
}

func (s *Session) Close() {
	if !s.closed.Load() {
		s.closed.Store(true)
		close(s.done)
	}
}
`

// No permission stops root, so then the command runs as a user who owns nothing.
// That user needs a folder, a binary and a build cache that it can reach.
func TestReadOnlyCache(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "closerace-test")
	must(err)
	cache, module := filepath.Join(dir, "cache"), filepath.Join(dir, "m")
	chmodCache := func(mode fs.FileMode) error {
		return filepath.WalkDir(cache, func(name string, _ fs.DirEntry, err error) error { return errors.Join(err, os.Chmod(name, mode)) })
	}
	t.Cleanup(func() {
		_ = chmodCache(0o777) // there may be none yet
		must(os.RemoveAll(dir))
	})
	self, err := os.Executable()
	must(err)
	binary, err := os.ReadFile(self)
	must(err)
	writeFiles(t, dir, map[string]string{
		"m/go.mod": goMod, "m/session.go": session, "go/telemetry/mode": "off",
	})
	// Another test that forks meanwhile would hold the file open, and busy.
	syscall.ForkLock.RLock()
	err = os.WriteFile(filepath.Join(dir, "closerace"), binary, 0o777)
	syscall.ForkLock.RUnlock()
	must(errors.Join(err, os.Chmod(dir, 0o777)))

	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = module, []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "XDG_CONFIG_HOME=" + dir, "TMPDIR=" + dir, "GOTOOLCHAIN=local", "CLOSERACE_CACHE=" + cache,
		}
		if os.Getuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return cmd
	}
	if out, err := command("go", "list").CombinedOutput(); err != nil {
		t.Skipf("the go command does not run without root: %v\n%s", err, out)
	}
	run := func() (stdout, stderr string) {
		return runRacy(t, command(filepath.Join(dir, "closerace"), "-debug", "-format", "compact"))
	}

	want, _ := run()
	must(chmodCache(0o555))
	if got, stderr := run(); got != want || strings.Contains(stderr, "debug: analysed") || strings.Contains(stderr, "warning") {
		t.Errorf("want the entries read, and no warning; got\n%s%s", got, stderr)
	}
	writeFiles(t, module, map[string]string{"session.go": session + "\n// More.\n"})
	if got, stderr := run(); got != want || strings.Count(stderr, "debug: analysed") != 1 ||
		!strings.Contains(stderr, "warning: results were not cached") || !strings.Contains(stderr, "permission denied") {
		t.Errorf("want one package analysed, and a warning; got\n%s%s", got, stderr)
	}
}
