package browser

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// downloads are the files that pages have the browser fetch into a folder of ours.
type downloads struct {
	mu     sync.Mutex
	folder string
	// waiting are those that have not been given out, oldest first.
	waiting []*download
	byID    map[string]*download
}

type download struct {
	name string
	// path and err are set when ended is closed.
	path  string
	err   error
	ended chan struct{}
}

// keep forgets the earlier downloads, and has later ones go to a folder.
func (d *downloads) keep(ctx context.Context, browser devtools.Session, folder string) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	d.mu.Lock()
	d.folder = folder
	d.waiting = nil
	d.byID = map[string]*download{}
	d.mu.Unlock()
	_, err = devtools.Call(ctx, browser, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior:      cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName,
		DownloadPath:  folder,
		EventsEnabled: new(true),
	})
	return err
}

// handle takes the browser's own events, and tells of each download that begins.
func (d *downloads) handle(e devtools.Event, began func(backends.Event)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	devtools.On(e, cdpbrowser.DownloadWillBegin, func(e *cdpbrowser.EventDownloadWillBegin) {
		one := &download{name: e.SuggestedFilename, ended: make(chan struct{})}
		d.waiting = append(d.waiting, one)
		d.byID[e.GUID] = one
		began(backends.Event{Kind: backends.Downloaded, Time: time.Now(), Text: one.name})
	})
	devtools.On(e, cdpbrowser.DownloadProgress, func(e *cdpbrowser.EventDownloadProgress) {
		one := d.byID[e.GUID]
		if one == nil || e.State == cdpbrowser.DownloadProgressStateInProgress {
			return
		}
		delete(d.byID, e.GUID)
		one.err = errors.New("the browser gave it up")
		if e.State == cdpbrowser.DownloadProgressStateCompleted {
			one.path, one.err = rename(d.folder, e.GUID, one.name)
		}
		close(one.ended)
	})
}

// rename gives a file the name that its page suggests, with a number if that is taken. It never leaves its folder.
func rename(folder, id, name string) (string, error) {
	name = filepath.Base(name)
	if !filepath.IsLocal(name) || name == "." {
		name = id
	}
	extension := filepath.Ext(name)
	path := filepath.Join(folder, name)
	for n := 2; name != id; n++ {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return "", err
		}
		path = filepath.Join(folder, fmt.Sprint(strings.TrimSuffix(name, extension), "-", n, extension))
	}
	return path, errors.Join(os.Rename(filepath.Join(folder, id), path), os.Chmod(path, 0o600))
}

// next is [backends.Downloader.Download].
func (d *downloads) next(ctx context.Context, lost <-chan struct{}) (string, error) {
	d.mu.Lock()
	if len(d.waiting) == 0 {
		d.mu.Unlock()
		return "", backends.ErrGone
	}
	one := d.waiting[0]
	d.waiting = d.waiting[1:]
	d.mu.Unlock()
	select {
	case <-one.ended:
		return one.path, one.err
	case <-lost:
		return "", backends.ErrClosed
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
