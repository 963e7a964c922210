package driver

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// uploader gives the application a file.
type uploader struct{ *typist }

func (u uploader) upload(ctx context.Context, s *bundles.Step, el element) error {
	path := u.item.values.Text(*s.Upload)
	if err := (bundles.Param{Type: bundles.File}).CheckFile(path); err != nil {
		return Stopf(WrongValue, nil, "The file cannot be given: %v.", err)
	}
	if el.screen.Root(el.index) != el.index {
		return u.input.send(ctx, el, backends.GiveFile{At: el.point, Path: path})
	}
	return u.answerDialog(ctx, entry{step: s, el: el, text: path})
}

// answerDialog types a full path into a file dialog. Each platform's takes one, whatever folder it shows: some in the
// field that has the focus, and the others in one that the path's first slash opens.
func (u uploader) answerDialog(ctx context.Context, e entry) error {
	field, err := u.focusedOrNothing(ctx)
	if err != nil {
		return err
	}
	if !target.TakesText(&field) {
		if err := u.keyboard.keys(ctx, e.el, e.text[:1], "", burst); err != nil {
			return err
		}
		if field, err = u.awaitEditor(ctx); err != nil {
			return err
		}
	}
	if !target.TakesText(&field) {
		return Stopf(FocusLost, e.step.Into, "The dialog offers no field for the file's path.")
	}
	if err := u.fill(ctx, e, field); err != nil {
		return err
	}
	dialog := e.el.node().Ref
	gone := func(ref backends.Ref) func(*target.Screen) bool {
		return func(screen *target.Screen) bool { return screen.Find(ref) < 0 }
	}
	if err := u.input.press(ctx, e.el, backends.Enter); err != nil {
		return err
	}
	// Where the path has a sheet of its own, Enter only closes that.
	screen := u.view.poll(ctx, SettleTime, gone(dialog))
	if screen != nil && !gone(dialog)(screen) && gone(field.Ref)(screen) && screen.TopDialog() == screen.Find(dialog) {
		if err := u.input.press(ctx, e.el, backends.Enter); err != nil {
			return err
		}
	}
	return u.waiter.until(ctx, e.step, func(screen *target.Screen) error {
		if !gone(dialog)(screen) {
			return Stopf(
				Unexpected,
				nil,
				"The dialog did not take the file.%s",
				DialogNote(screen, e.step.Into, u.item.values),
			)
		}
		return nil
	})
}
