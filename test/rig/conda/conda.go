// Package conda installs from conda-forge the programs that tests need and Debian does not package.
package conda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// ErrNoMicromamba says how to get the one program that `make test` cannot install.
var ErrNoMicromamba = errors.New("this test installs a program from conda-forge, and needs micromamba on PATH; " +
	"see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html")

// The cache's place is fixed before a test can change the home folder.
var cacheRoot, cacheErr = os.UserCacheDir()

// Install makes an environment once for all test runs, and gives its folder. The arguments go to micromamba.
func Install(name string, args ...string) (prefix string, err error) {
	dir := filepath.Join(cacheRoot, "reprise-test", "conda")
	if err := errors.Join(cacheErr, os.MkdirAll(dir, 0o755)); err != nil {
		return "", err
	}
	prefix = filepath.Join(dir, name)
	lock := flock.New(prefix + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	mark := prefix + ".installed"
	asked := strings.Join(args, " ")
	if installed, _ := os.ReadFile(mark); string(installed) == asked {
		return prefix, nil
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return "", ErrNoMicromamba
	}
	create := append([]string{"create", "-y", "-q", "-p", prefix, "-c", "conda-forge"}, args...)
	if output, err := exec.Command("micromamba", create...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing %s: %w\n%s", asked, err, output)
	}
	return prefix, os.WriteFile(mark, []byte(asked), 0o644)
}
