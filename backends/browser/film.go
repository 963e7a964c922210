package browser

import (
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

const (
	// drawing is how long a change takes to become a frame, and delivery how long that takes to reach us.
	drawing  = 15 * time.Millisecond
	delivery = 120 * time.Millisecond
	// reel is how many frames are kept: half a second of an animation.
	reel = 32
)

// shot is one frame of a tab's film.
type shot struct {
	at   time.Time
	jpeg []byte
}

// Still gives a picture from the front tab's film, which the first call starts. No film shows a JavaScript dialog.
func (b *Backend) Still() func() []byte {
	t, err := b.front()
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil || t.dialog != nil {
		return nil
	}
	if !t.filming {
		t.filming = true
		devtools.Start(
			t.Session,
			page.StartScreencast,
			page.StartScreencastParams{Format: "jpeg", Quality: new(int64(70)), SendLastFrame: new(true)},
		)
	}
	if len(t.film) == 0 {
		return nil
	}
	now := time.Now()
	picture := make(chan []byte, 1)
	time.AfterFunc(delivery, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for i, s := range slices.Backward(t.film) {
			if i == 0 || s.at.Before(now.Add(drawing)) {
				picture <- s.jpeg
				return
			}
		}
	})
	return func() []byte { return <-picture }
}

func (t *tab) filmed(e *page.EventScreencastFrame) {
	devtools.Start(t.Session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: e.SessionID})
	t.film = append(t.film[max(len(t.film)-reel, 0):], shot{time.UnixMilli(int64(1000 * e.Metadata.Timestamp)), e.Data})
}
