package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// The environment and folder at start-up, before any test can change them.
var (
	startEnv       = os.Environ()
	startDir, _    = os.Getwd()
	buildMu        sync.Mutex
	builtByPackage = map[string]string{}
)

// Reprise gives the path of the reprise binary, built from this checkout.
func Reprise(t testing.TB) string {
	t.Helper()
	return Build(t, "./cmd/reprise")
}

// Build gives the path of a command of this checkout, such as "./cmd/reprise". It builds once per test
// binary, into a lasting folder, so that Go links it again only when its source has changed.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	buildMu.Lock()
	defer buildMu.Unlock()
	if path, ok := builtByPackage[pkg]; ok {
		return path
	}
	root := goTool(t, startDir, "list", "-m", "-f", "{{.Dir}}")
	dir, unlock := Cache(t, fmt.Sprintf("bin-%.6x", sha256.Sum256([]byte(root))))
	defer unlock()
	path := filepath.Join(dir, filepath.Base(pkg))
	goTool(t, root, "build", "-buildvcs=false", "-o", path, pkg)
	builtByPackage[pkg] = path
	return path
}

func goTool(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = dir, startEnv
	return Output(t, cmd)
}

// Output runs a command to its end and gives what it printed, failing the test if it fails.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, complaints.String())
	}
	return strings.TrimSpace(string(out))
}
