package browser

import (
	"context"
	"errors"
	"io"

	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// Loan is a browser that another process has lent, with the page that it was on.
type Loan struct {
	// Line leads to the lender's Lend.
	Line io.ReadWriteCloser
	// Tabs are the lender's.
	Tabs []string
}

// Tabs names the application's tabs, oldest first, for a Loan.
func (b *Backend) Tabs() []string {
	var ids []string
	for _, t := range b.tabs.all() {
		ids = append(ids, string(t.root))
	}
	return ids
}

// Lend lets go of the page, and gives the browser to whoever is at the other end of a line, until that closes or the
// context ends. A browser that was started has no port, so there is no other way to reach it. Afterwards the
// backend has the same tabs again, as the borrower left them.
func (b *Backend) Lend(ctx context.Context, line io.ReadWriteCloser) error {
	b.sending.Lock()
	defer b.sending.Unlock()
	b.untouched.Store(false)
	tabs := b.Tabs()
	b.leavePages()
	if err := b.conn.watchTabs(ctx, false); err != nil {
		return errors.Join(err, line.Close())
	}
	b.conn.Relay(ctx, chromedp.NewPipeConn(line, line))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// This ends the borrower's sessions, which would keep each new tab waiting for it.
	if err := b.conn.watchTabs(ctx, false); err != nil {
		return err
	}
	return b.adopt(ctx, tabs)
}

// watchTabs attaches to every tab, present and future, or lets go of them all. A new one waits until it is set
// up, so that none of its input or dialogs is missed.
func (c *connection) watchTabs(ctx context.Context, on bool) error {
	params := target.SetAutoAttachParams{AutoAttach: on, WaitForDebuggerOnStart: on, Flatten: new(true)}
	if on {
		params.Filter = target.Filter{{Type: "page"}}
	}
	_, err := devtools.Call(ctx, c.Session, target.SetAutoAttach, params)
	return err
}
