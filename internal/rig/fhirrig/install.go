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

	"github.com/reprise/reprise/internal/rig/npm"
)

//go:embed server
var files embed.FS

// The server exits when this pipe closes, as it does when the test process dies.
var lifeline io.Closer

var origin = sync.OnceValues(func() (string, error) {
	script, err := npm.Install(files, "server", "server.js")
	if err != nil {
		return "", err
	}
	var complaints strings.Builder
	cmd := exec.Command("node", script)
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
	go func() { // It also keeps the pipes from being collected, which would end the server.
		_, _ = io.Copy(os.Stderr, out)
		fmt.Fprintln(os.Stderr, "the FHIR server ended:", cmd.Wait(), &complaints)
	}()
	return strings.TrimSpace(line), nil
})
