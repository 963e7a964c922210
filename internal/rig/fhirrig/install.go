package fhirrig

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

//go:embed server
var files embed.FS

// The server exits when this pipe closes, as it does when the test process dies.
var lifeline io.Closer

var origin = sync.OnceValues(func() (string, error) {
	dir, err := install()
	if err != nil {
		return "", err
	}
	var complaints strings.Builder
	cmd := exec.Command("node", filepath.Join(dir, "server.js"))
	cmd.Stderr = &complaints
	if lifeline, err = cmd.StdinPipe(); err != nil {
		return "", err
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		lifeline.Close()
		return "", fmt.Errorf("the FHIR server did not start: %w\n%s", cmd.Wait(), &complaints)
	}
	return strings.TrimSpace(line), nil
})

// install puts the server into the user's cache folder, once for each version of its files.
func install() (string, error) {
	source, err := fs.Sub(files, "server")
	if err != nil {
		return "", err
	}
	digest := sha256.New()
	for _, name := range []string{"package-lock.json", "server.js"} {
		data, _ := fs.ReadFile(source, name) // embedded
		digest.Write(data)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, fmt.Sprintf("reprise-test-fhir-%x", digest.Sum(nil)[:6]))
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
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
	return dir, os.Rename(partial, dir)
}
