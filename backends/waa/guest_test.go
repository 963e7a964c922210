package waa_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/test/rig"
)

const token = "otter-0123456789-token"

func dial(t testing.TB, url string) *waa.Guest {
	g, err := waa.Dial(rig.Context(t), url, token)
	rig.Check(t, err)
	t.Cleanup(func() { g.Close() })
	return g
}

// serve answers a probe with some JSON, and all else with handle.
func serve(t testing.TB, probe string, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/probe" {
			fmt.Fprint(w, probe)
		} else {
			handle(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

const ownProbe = `{"server":"reprise/1"}`

func TestInputOfUnknownFateIsSentOnce(t *testing.T) {
	for name, fail := range map[string]http.HandlerFunc{
		"500": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"status":"error","message":"late"}`, http.StatusInternalServerError)
		},
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
		},
		"hang-up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		for _, probe := range []string{"{}", ownProbe} {
			var sent atomic.Int32
			server := serve(t, probe, func(w http.ResponseWriter, r *http.Request) { sent.Add(1); fail(w, r) })
			g := dial(t, server.URL)
			err := g.Send(t.Context(), backends.Click{})
			if err == nil || !backends.MaybeSent(err) || sent.Load() != 1 {
				t.Errorf("%s: sent %d times: %v", name, sent.Load(), err)
			}
			if err := g.Send(t.Context(), backends.Text("a\x1b")); backends.MaybeSent(err) {
				t.Errorf("a control character: %v", err)
			}
			unused := dial(t, server.URL)
			g.Close()
			server.Close()
			if err := g.Send(t.Context(), backends.Click{}); backends.MaybeSent(err) {
				t.Errorf("closed, with the server gone: %v", err)
			}
			if err := unused.Send(t.Context(), backends.Text("a")); probe != ownProbe && backends.MaybeSent(err) {
				t.Errorf("text, with the server gone: %v", err)
			}
		}
	}
}

func TestCallsOfTheScriptNeverOverlap(t *testing.T) {
	var running, most atomic.Int32
	g := dial(t, serve(t, "{}", func(http.ResponseWriter, *http.Request) {
		if now := running.Add(1); now > 1 {
			most.Store(now)
		}
		defer running.Add(-1)
		time.Sleep(5 * time.Millisecond)
	}).URL)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if err := g.Send(t.Context(), backends.Click{}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if most.Load() > 0 {
		t.Errorf("%d calls ran at once", most.Load())
	}
}

func TestRepliesPastTheLimitsAreRefused(t *testing.T) {
	var huge bytes.Buffer
	rig.Check(t, png.Encode(&huge, image.NewGray(image.Rect(0, 0, 1, 1))))
	header := huge.Bytes()[12:33]
	binary.BigEndian.PutUint64(header[4:], 60_000<<32|60_000)
	binary.BigEndian.PutUint32(header[17:], crc32.ChecksumIEEE(header[:17]))
	for want, body := range map[string][]byte{"larger than an 8K": huge.Bytes(), "larger than 64 MB": make([]byte, 64<<20+1), "picture": []byte("<html>")} {
		g := dial(t, serve(t, "{}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }).URL)
		if _, err := g.Screenshot(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	var deep strings.Builder
	for i := range 600 {
		fmt.Fprintf(&deep, `,{"parent":%d}`, i)
	}
	for want, snapshot := range map[string]string{
		"no snapshot": "null", "follow its parent": `{"nodes":[{"parent":0}]}`, "512 levels": `{"windows":[{}],"nodes":[{"parent":-1}` + deep.String() + "]}",
	} {
		answer := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"Snapshot":%s}`, snapshot) }
		b, err := dial(t, serve(t, ownProbe, answer).URL).Open(t.Context(), "")
		rig.Check(t, err)
		if _, err := b.Snapshot(t.Context(), backends.Showing); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	host := strings.TrimPrefix(serve(t, "{}", nil).URL, "http://")
	for _, url := range []string{"", host, "vnc://" + host, "http://me:plover@" + host, "http://" + host + "/api", "http://" + host + "?token=plover"} {
		if _, err := waa.Dial(t.Context(), url, ""); err == nil || strings.Contains(err.Error(), "plover") {
			t.Errorf("%q: %v", url, err)
		}
	}
}

func TestOurOwnServerWantsItsTokenOnEveryRoute(t *testing.T) {
	if _, err := waa.NewServer(nil, "short"); err == nil {
		t.Error("a short token is taken")
	}
	handler, err := waa.NewServer(nil, token)
	rig.Check(t, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	for _, wrong := range []string{"", token + "x"} {
		_, err := waa.Dial(t.Context(), server.URL, wrong)
		if err == nil || !strings.Contains(err.Error(), waa.TokenVariable) {
			t.Errorf("the token %q: %v", wrong, err)
		}
	}
	for _, route := range []string{"/screenshot", "/execute", "/setup/launch", "/record", "/backend/send"} {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, route, strings.NewReader("{}")))
		if reply.Code != http.StatusUnauthorized {
			t.Errorf("%s gives %d", route, reply.Code)
		}
	}
}
