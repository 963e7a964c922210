package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/internal/watch"
)

// Options says which page to show, and in which browser.
type Options struct {
	// URL is the application's address.
	URL string
	// Browser is the program to start, or the address of a running one's debugging port, such as
	// http://127.0.0.1:9222. By default an installed Chrome, Chromium or Edge is started.
	Browser string
	// Profile is the folder in which a browser that is started keeps its cookies and settings.
	Profile string
	// Headless starts it without a window, as also happens where there is no display.
	Headless bool
}

func (o Options) attaches() bool { return strings.Contains(o.Browser, "://") }

// Backend is a backend of kind Browser.
type Backend struct {
	browser devtools.Session
	process *devtools.Process // nil for a browser that was running already
	display string
	// world names this backend's script world and binding in each page.
	world  string
	serial *watch.Watcher[*reading]
	close  func() error

	sending sync.Mutex
	mu      sync.Mutex
	tabState
	inputState
}

// openLimit is how long the browser and the first page may take.
const openLimit = time.Minute

// Open shows a URL. In a running browser it takes a tab that is there already, or else opens one.
func Open(ctx context.Context, o Options) (*Backend, error) {
	if u, err := url.Parse(o.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New(
			"the browser backend needs --url, the application's address, starting with http:// or https://",
		)
	} else if u.User != nil {
		return nil, errors.New(
			"the URL holds a user name or password, and it is stored in the bundle; sign in on the page instead",
		)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, openLimit, fmt.Errorf("it took more than %v", openLimit))
	defer cancel()
	b, err := connect(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := b.show(ctx, o); err != nil {
		if errors.Is(err, backends.ErrClosed) && b.process != nil {
			err = fmt.Errorf("the browser ended: %s", b.process.LastWords())
		}
		return nil, errors.Join(fmt.Errorf("the page did not open: %w", err), b.Close())
	}
	return b, nil
}

func connect(ctx context.Context, o Options) (*Backend, error) {
	b := &Backend{world: "reprise" + rand.Text()}
	b.sessions, b.serial, b.close = map[target.SessionID]*session{}, watch.New(
		b.read,
		sameReading,
	), sync.OnceValue(
		b.shut,
	)
	b.grids = map[backends.Ref][]*outline.Item{}
	if err := b.reach(ctx, o); err != nil {
		return nil, err
	}
	go b.browser.Listen(b.handle)
	return b, nil
}

func (b *Backend) reach(ctx context.Context, o Options) (err error) {
	if o.attaches() {
		b.display = o.Browser + " " + o.URL
		b.browser.Conn, err = devtools.Dial(ctx, o.Browser)
		return err
	}
	if o.Profile == "" {
		return errors.New("a browser that is started needs a profile folder")
	}
	if o.Browser == "" {
		if o.Browser, err = devtools.Find(); err != nil {
			return err
		}
	}
	noDisplay := runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == ""
	if b.process, err = devtools.Launch(o.Browser, o.Profile, o.Headless || noDisplay); err == nil {
		b.browser.Conn = b.process.Conn
		b.display = o.Profile
	}
	return err
}

// Kind is Browser.
func (*Backend) Kind() backends.Kind { return backends.Browser }

// Display names the profile, or the page in a running browser. Runs in different ones do not disturb each other.
func (b *Backend) Display() string { return "browser " + b.display }

// Close ends a browser that Open started, and leaves any other as it found it.
func (b *Backend) Close() error { return b.close() }

func (b *Backend) shut() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if b.process == nil {
		_, _ = evaluateAll[struct{}](
			ctx,
			b.worlds(nil),
			"reprise.leave()",
		) // A page that does not answer keeps a stylesheet.
		return b.browser.Close()
	}
	b.keepSignIn(ctx)
	devtools.Start(b.browser, cdpbrowser.Close, cdp.Empty{})
	err := b.process.Wait()
	_ = b.browser.Close() // The pipes' other ends have gone.
	return err
}
