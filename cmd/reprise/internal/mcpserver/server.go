package mcpserver

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier"
)

// Options say what an agent may use.
type Options struct {
	Store *store.Store
	// Database is the application's own. It may be nil.
	Database verifier.Reader
	// Dir holds the bundles and contracts that are offered. Nothing outside it is.
	Dir string
	// Profile is each bundle's default when empty.
	Profile replay.Profile
	// Hold is how long a run waits at a stop.
	Hold time.Duration
	// VerifierOnly leaves out the tools that drive a screen.
	VerifierOnly bool
	Version      string
}

type server struct {
	Options
	// life ends when the client goes. Runs and open attempts outlast single calls, but not it.
	life     context.Context
	verifier *verifier.Verifier
	running  sync.WaitGroup

	mu       sync.Mutex
	current  *session
	attempts map[string]*bracket
}

// Serve answers one client until it disconnects or the context ends, and then cleans up.
func Serve(ctx context.Context, transport mcp.Transport, options Options) error {
	life, end := context.WithCancel(ctx)
	s := &server{
		Options:  options,
		life:     life,
		verifier: verifier.New(options.Database, options.Store),
		attempts: map[string]*bracket{},
	}
	protocol := mcp.NewServer(&mcp.Implementation{Name: "reprise", Version: options.Version}, nil)
	s.offerVerifier(protocol)
	if !options.VerifierOnly {
		s.offerFlows(protocol)
		s.offerTeaching(protocol)
	}
	err := protocol.Run(life, transport)
	end()
	s.running.Wait()
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, s.abandon(), s.verifier.Close())
}

// offer adds a tool whose answer is JSON.
func offer[In, Out any](
	protocol *mcp.Server,
	name, description string,
	readOnly bool,
	handle func(context.Context, In) (Out, error),
) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}}
	mcp.AddTool(
		protocol,
		tool,
		func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			out, err := handle(ctx, in)
			if result, raw := any(out).(*mcp.CallToolResult); raw || err != nil {
				return result, nil, err
			}
			return nil, out, nil
		},
	)
}
