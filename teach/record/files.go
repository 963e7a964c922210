package record

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// olderFile returns a test of whether a text is the full path of a file on this machine that was there before a moment.
// One that the demonstration saved is none.
func olderFile(moment time.Time) func(string) bool {
	return func(text string) bool {
		if !filepath.IsAbs(text) {
			return false
		}
		info, err := os.Stat(text)
		return err == nil && info.Mode().IsRegular() && info.ModTime().Before(moment)
	}
}

// foldUploads joins a file that a page was given to the click that asked for it.
func foldUploads(t *Timeline, gestures []gesture) []gesture {
	for i := 0; i < len(gestures); i++ {
		chosen := &gestures[i]
		if chosen.Kind != bundles.Upload {
			continue
		}
		chosen.Text = t.pathOf(chosen.Text)
		opener := fromEnd(gestures[:i], 1)
		unseen := opener.Kind != bundles.Click || opener.Node < 0 || opener.AsShown != ""
		switch {
		case opener.Kind == bundles.Upload && opener.next == chosen.first:
			chosen.Obstacle = "it gives several files at once, and a step gives one"
		case unseen && chosen.on(backends.RoleButton): // The page says which control has the file.
			if opener.Presses(backends.Space) || opener.Presses(backends.Enter) || opener.Text == " " {
				chosen.first = opener.first
				gestures = slices.Delete(gestures, i-1, i)
				i--
			}
		case unseen:
			chosen.Obstacle = "it drops or pastes a file; use the page's control for choosing one"
		default:
			opener.Kind = bundles.Upload
			opener.Text = chosen.Text
			opener.next = chosen.next
			gestures = slices.Delete(gestures, i, i+1)
			i--
		}
	}
	return gestures
}

// foldFileDialogs makes one upload of all that was done in a desktop's dialog for opening a file. The path that is
// typed anywhere else is known to be a file's.
func foldFileDialogs(t *Timeline, gestures []gesture) []gesture {
	for i := 0; i < len(gestures); i++ {
		g := &gestures[i]
		if g.Kind == bundles.Type && t.isFile(g.Text) {
			g.Form = &bundles.Param{Type: bundles.File}
		}
		dialog := g.screen().TopDialog()
		if dialog < 0 || !listsFiles(g.screen(), dialog) {
			continue
		}
		ref := g.screen().Nodes[dialog].Ref
		end := i + 1
		for end < len(gestures) && gestures[end].reading.node(ref) != nil && t.after(gestures[end-1].next).node(ref) != nil {
			end++
		}
		path := fileChosenBy(t, gestures[i:end])
		closed := end < len(gestures) || t.after(gestures[end-1].next).node(ref) == nil
		if path == "" || !closed {
			continue
		}
		upload := *g
		upload.Action = Action{Kind: bundles.Upload, Node: dialog, Text: path}
		upload.next = gestures[end-1].next
		gestures = slices.Replace(gestures, i, end, upload)
	}
	return gestures
}

// listsFiles reports whether a dialog has the columns of a file dialog.
func listsFiles(screen *target.Screen, dialog int) bool {
	headed := func(meaning lexicon.Meaning) bool {
		return slices.ContainsFunc(screen.Nodes[dialog:screen.End(dialog)], func(n backends.Node) bool {
			return n.Role == backends.RoleHeader && meaning.HasAny(target.Words(n.Name))
		})
	}
	return !screen.Inferred && headed(lexicon.FileSize) && headed(lexicon.FileTime)
}

var fileName = regexp.MustCompile(`^[^/\\]+\.\w{1,8}$`)

// fileChosenBy gives the file that was last typed or picked in a dialog, or "". A name that is typed and is no file's
// is that of one to save.
func fileChosenBy(t *Timeline, gestures []gesture) (path string) {
	for i := range gestures {
		switch g := &gestures[i]; {
		case g.Kind == bundles.Type && t.isFile(g.Text):
			path = g.Text
		case g.Fills():
			return ""
		case g.clicks() && g.within(backends.RoleRow) >= 0:
			path = ""
			if name := g.screen().Caption(g.within(backends.RoleRow)); fileName.MatchString(name) {
				path = t.pathOf(name)
			}
		case g.on(backends.RoleButton) && (lexicon.BackOut.HasAny(target.Words(g.node().Name)) || lexicon.Save.HasAny(target.Words(g.node().Name))):
			return ""
		case g.Presses(backends.Escape) && i == len(gestures)-1:
			return ""
		}
	}
	return path
}
