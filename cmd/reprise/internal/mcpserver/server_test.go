package mcpserver

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
)

// call sends one tool call as raw text, and gives the answer or else the reason why the server ended.
func call(t *testing.T, tool, arguments string) string {
	state, err := store.OpenAt(t.Context(), t.TempDir(), "")
	rig.Check(t, err)
	defer state.Close()
	client, server := net.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- Serve(t.Context(), &mcp.IOTransport{Reader: server, Writer: server}, Options{Store: state, Dir: t.TempDir()})
	}()
	answers := bufio.NewReader(client)
	fmt.Fprintln(client, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":`+
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	_, err = answers.ReadString('\n')
	rig.Check(t, err)
	request := `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + "}}"
	go func() { _, _ = fmt.Fprintln(client, request) }() // The server may hang up.
	answer, _ := answers.ReadString('\n')
	client.Close()
	return fmt.Sprint(answer, <-ended)
}

func TestOversizedCallsAreRefusedByName(t *testing.T) {
	for want, arguments := range map[string]string{
		"no flow":  `{"flow":"absent"}`,
		"depth":    `{"flow":` + strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20) + `}`,
		"exceeded": `{"flow":"` + strings.Repeat("a", 17<<20) + `"}`,
	} {
		if got := call(t, "run_flow", arguments); !strings.Contains(got, want) {
			t.Errorf("want %q, got %.300s", want, got)
		}
	}
}
