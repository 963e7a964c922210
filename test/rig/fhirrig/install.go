package fhirrig

import (
	"bufio"
	"embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/reprise/reprise/test/rig/npm"
)

//go:embed server
var files embed.FS

// The server exits when its pipes close, as they do when the test process dies. These keep them from being collected.
var (
	lifeline io.Closer
	out      io.ReadCloser
)

var origin = sync.OnceValues(func() (string, error) {
	script, err := npm.Install(files, "server", "server.js")
	if err != nil {
		return "", err
	}
	cmd := exec.Command("node", script)
	cmd.Stderr = os.Stderr
	if lifeline, err = cmd.StdinPipe(); err != nil {
		return "", err
	}
	out, err = cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		lifeline.Close()
		return "", fmt.Errorf("the FHIR server did not start: %w", cmd.Wait())
	}
	return strings.TrimSpace(line), nil
})
