package guestrig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// Key is the only API key that a Model takes.
const Key = "stand-in-key-8c41"

// Model is a loopback server that speaks the Messages API.
type Model struct {
	URL   string
	calls atomic.Int64
}

// Call is one request, numbered from one.
type Call struct {
	Number int
	Prompt string
	Screen image.Image
	// Gone is closed when the caller has hung up.
	Gone <-chan struct{}
}

// Reply is a status and a body.
type Reply struct {
	Status int
	Body   string
}

// TokensIn and TokensOut are the usage of each reply that Act makes.
const TokensIn, TokensOut = 2500, 100

// Act is a reply that calls the agent's tool with this JSON.
func Act(format string, args ...any) Reply {
	return Reply{
		http.StatusOK,
		fmt.Sprintf(`{"id":"msg_1","type":"message","role":"assistant","model":"m","stop_reason":"tool_use",`+
			`"content":[{"type":"text","text":"Next."},{"type":"tool_use","id":"toolu_1","name":"desktop","input":%s}],`+
			`"usage":{"input_tokens":%d,"output_tokens":%d}}`, fmt.Sprintf(format, args...), TokensIn, TokensOut),
	}
}

// Refuse is an error of the API.
func Refuse(status int, kind, message string) Reply {
	return Reply{status, fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q}}`, kind, message)}
}

// request is what the API requires of a call with a picture and a tool.
type request struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	Tools     []struct {
		Schema struct {
			Type       string
			Properties map[string]json.RawMessage
		} `json:"input_schema"`
	}
	Messages []struct {
		Content []struct {
			Text   string
			Source struct{ Data []byte }
		}
	}
}

// NewModel answers each call with think, until the test ends.
func NewModel(t testing.TB, think func(Call) Reply) *Model {
	m := &Model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req request
		call := Call{Number: int(m.calls.Add(1)), Gone: r.Context().Done()}
		err := json.NewDecoder(r.Body).Decode(&req)
		if err == nil && len(req.Messages) == 1 && len(req.Messages[0].Content) == 2 {
			call.Prompt = req.Messages[0].Content[0].Text
			call.Screen, err = png.Decode(bytes.NewReader(req.Messages[0].Content[1].Source.Data))
		}
		signed := r.URL.Path == "/v1/messages" && r.Header.Get("Authorization") == "Bearer "+Key &&
			r.Header.Get("Anthropic-Version") != ""
		tooled := len(req.Tools) == 1 && req.Tools[0].Schema.Type == "object" &&
			req.Tools[0].Schema.Properties["action"] != nil
		if !signed || !tooled || call.Screen == nil || req.Model == "" || req.MaxTokens == 0 {
			t.Errorf("the API would refuse the call to %s (signed %t, with a tool %t): %v", r.URL, signed, tooled, err)
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		reply := think(call)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprint(w, reply.Body)
	}))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Calls counts the requests so far.
func (m *Model) Calls() int { return int(m.calls.Load()) }

// Env sends an agent here.
func (m *Model) Env() []string {
	return []string{"ANTHROPIC_BASE_URL=" + m.URL, "ANTHROPIC_API_KEY=" + Key}
}
