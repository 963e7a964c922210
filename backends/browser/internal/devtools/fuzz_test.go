package devtools

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/backends"
)

type sink struct{}

func (sink) Write(b []byte) (int, error) { return len(b), nil }
func (sink) Close() error                { return nil }

// FuzzBrowser feeds a connection whatever a broken browser might send. A waiting command must end, and a later one fail.
func FuzzBrowser(f *testing.F) {
	f.Add([]byte(`{"method":"Page.frameNavigated","params":{"frame":{"id":"1","url":"\ud800"}}}` + "\x00" +
		`{"id":1,"result":{"data":"AA=="}}` + "\x00" + `{"id":1}` + "\x00"))
	f.Add([]byte(`{"id":1,"error":{"code":-32000,"message":"no"}}` + "\x00"))
	f.Add(append([]byte(`{"id":1,"result":`), bytes.Repeat([]byte("["), 20_000)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := Session{Conn: NewConn(chromedp.NewPipeConn(io.NopCloser(bytes.NewReader(data)), sink{}))}
		defer s.Close()
		waiting := Start(s, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		s.Listen(func(from Session, e Event) {
			On(e, page.FrameNavigated, func(*page.EventFrameNavigated) { from.Abandon() })
		})
		_, _ = waiting.Wait(t.Context()) // Any answer will do.
		_, err := Call(t.Context(), s, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		if !errors.Is(err, backends.ErrClosed) {
			t.Fatalf("a command after the end gave %v", err)
		}
	})
}
