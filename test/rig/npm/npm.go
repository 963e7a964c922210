package npm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Install puts a folder's Node.js program and its packages into the user's cache folder, once for each
// version of its lock file and script, and returns the script's path.
func Install(files fs.FS, folder, script string) (string, error) {
	source, err := fs.Sub(files, folder)
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	for _, name := range []string{"package-lock.json", script} {
		data, _ := fs.ReadFile(source, name) // A missing one fails below.
		digest.Write(data)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, fmt.Sprintf("reprise-test-npm-%x", digest.Sum(nil)[:6]))
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(dir); err == nil {
		return filepath.Join(dir, script), nil
	}
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.CopyFS(partial, source)); err != nil {
		return "", err
	}
	npm := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	npm.Dir = partial
	if out, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm ci: %w\n%s", err, out)
	}
	return filepath.Join(dir, script), os.Rename(partial, dir)
}
