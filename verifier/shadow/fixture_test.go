package shadow_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/runner/report"
	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/shadow"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

const (
	formType = "application/x-www-form-urlencoded"
	jsonType = "application/json"
	// longHold is a hold that a busy machine does not use up.
	longHold = "hold_ms: 60000\n"
)

// watcher is a running proxy.
type watcher struct {
	*shadow.Proxy
	t    testing.TB
	stop func() *shadow.Report
}

// configure writes a configuration and contract.yaml, and gives the configuration's path.
func configure(t testing.TB, config, contract string) string {
	dir := t.TempDir()
	rt.Must(t, os.WriteFile(filepath.Join(dir, "contract.yaml"), []byte(contract), 0o600))
	rt.Must(t, os.WriteFile(filepath.Join(dir, "shadow.yaml"), []byte(config), 0o600))
	return filepath.Join(dir, "shadow.yaml")
}

func preamble(upstream string) string {
	return "version: 1\nlisten: 127.0.0.1:0\nupstream: " + upstream + "\n"
}

func open(t testing.TB, db string) source.Reader {
	reader, err := connect.Open(t.Context(), db)
	rt.Must(t, err)
	t.Cleanup(func() { reader.Close() })
	return reader
}

func watch(t testing.TB, reader source.Reader, upstream, config, contract string) *watcher {
	t.Helper()
	return watchInto(t, t.TempDir(), reader, upstream, config, contract)
}

func watchInto(t testing.TB, dir string, reader source.Reader, upstream, config, contract string) *watcher {
	t.Helper()
	loaded, err := shadow.Load(configure(t, preamble(upstream)+config, contract))
	rt.Must(t, err)
	proxy, err := shadow.Open(t.Context(), loaded, reader, shadow.Options{
		Dir:     dir,
		HTML:    report.WriteShadow,
		Verdict: func(shadow.Record) {},
		Notice:  func(text string) { t.Log(text) },
	})
	rt.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- proxy.Serve(ctx) }()
	w := &watcher{proxy, t, sync.OnceValue(func() *shadow.Report {
		cancel()
		rt.Must(t, <-served)
		return proxy.Report()
	})}
	t.Cleanup(func() { w.stop() })
	return w
}

// send makes a request and gives its status. headers are names and values in turn.
func send(t testing.TB, method, url, contentType, body string, headers ...string) int {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	rt.Must(t, err)
	for pair := range slices.Chunk(append(headers, "Content-Type", contentType), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

// settled waits until every write has its verdict.
func (w *watcher) settled() []shadow.Record {
	await(w.t, "the verdicts", func() bool { return w.Report().Counts[shadow.Pending] == 0 })
	return w.Report().Writes
}

// rechecked waits until no recheck is owed either.
func (w *watcher) rechecked() *shadow.Report {
	w.settled()
	await(w.t, "the rechecks", func() bool { return w.Report().Owed == 0 })
	return w.Report()
}

// expectation is a write's outcome, and a cause that it must have.
type expectation struct {
	outcome shadow.Outcome
	cause   verdict.Cause
}

var confirmed, refused = expectation{outcome: shadow.Confirmed}, expectation{outcome: shadow.Refused}

func refuted(cause verdict.Cause) expectation   { return expectation{shadow.Refuted, cause} }
func uncertain(cause verdict.Cause) expectation { return expectation{shadow.Uncertain, cause} }

func want(t testing.TB, writes []shadow.Record, expected ...expectation) {
	t.Helper()
	if len(writes) != len(expected) {
		t.Fatalf("got %d writes, want %d", len(writes), len(expected))
	}
	for i, e := range expected {
		w := writes[i]
		hasCause := func(r verdict.Reason) bool { return r.Cause == e.cause }
		if w.Outcome != e.outcome || e.cause != "" && !slices.ContainsFunc(w.Reasons, hasCause) {
			t.Errorf("write %d, %s: got %s %v, want %v", w.Number, w.Request, w.Outcome, w.Reasons, e)
		}
	}
}
