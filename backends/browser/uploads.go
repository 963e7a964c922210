package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// askLimit is how soon after a click a page must ask for its file.
const askLimit = 3 * time.Second

// fileRequest is a page's asking for a file, in place of the browser's dialog.
type fileRequest struct {
	session devtools.Session
	*page.EventFileChooserOpened
}

// giveFile clicks a control, and answers the file dialog that this would open. So it also serves a button of the
// page's own with a hidden input behind it.
func giveFile(ctx context.Context, tabs *tabSet, t *tab, in backends.GiveFile) error {
	intercept := func(ctx context.Context, on bool) (err error) {
		for _, w := range tabs.worlds(t) {
			params := page.SetInterceptFileChooserDialogParams{Enabled: on}
			_, failure := devtools.Call(ctx, w.session, page.SetInterceptFileChooserDialog, params)
			err = errors.Join(err, failure)
		}
		return err
	}
	asked := tabs.awaitFileRequest()
	if err := intercept(ctx, true); err != nil {
		return backends.Unsent(err)
	}
	defer func() { _ = intercept(ctx, false) }() // A frame that has gone intercepts nothing.
	if err := press(ctx, t, backends.Click{At: in.At}); err != nil {
		return err
	}
	select {
	case request := <-asked:
		files := dom.SetFileInputFilesParams{Files: []string{in.Path}, BackendNodeID: request.BackendNodeID}
		_, err := devtools.Call(ctx, request.session, dom.SetFileInputFiles, files)
		return err
	case <-time.After(askLimit):
		return errors.New("the control did not ask for a file")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// pathOfChosen gives the full path of the file that a frame has reported as the nth, or "" if the frame has gone.
func pathOfChosen(ctx context.Context, w world, nth int64) string {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	asked := runtime.EvaluateParams{Expression: fmt.Sprintf("reprise.chosen[%d]", nth), UniqueContextID: w.unique}
	file, err := devtools.Call(ctx, w.session, runtime.Evaluate, asked)
	if err != nil || file.Result.ObjectID == "" {
		return ""
	}
	info, _ := devtools.Call(ctx, w.session, dom.GetFileInfo, dom.GetFileInfoParams{ObjectID: file.Result.ObjectID})
	return info.Path
}
