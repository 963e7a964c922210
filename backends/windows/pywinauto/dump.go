package pywinauto

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

const (
	// maxDepth is above the 50 levels at which the server stops.
	maxDepth = 64
	// maxElements is many times a desktop with a browser and a spreadsheet open.
	maxElements = 200_000
	// maxChildren is where the server cuts an element's children short, without saying so.
	maxChildren = 2048
)

// entry is one element as the server wrote it. Its tag is the class name, in lower case.
type entry struct {
	tag, text string
	// attrs go by local name, since no two of the server's namespaces share one.
	attrs    map[string]string
	children []*entry
}

// parse returns the top-level windows, top to bottom.
func parse(dump string) ([]*entry, error) {
	decoder := xml.NewDecoder(strings.NewReader(dump))
	open := []*entry{{}}
	var text strings.Builder
	for count := 0; ; {
		token, err := decoder.Token()
		last := open[len(open)-1]
		switch {
		case errors.Is(err, io.EOF) && len(last.children) == 1:
			return last.children[0].children, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("it does not describe one desktop")
		case err != nil:
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			count++
			if count > maxElements || len(open) > maxDepth {
				return nil, fmt.Errorf("it has more than %d elements or %d levels", maxElements, maxDepth)
			}
			e := &entry{tag: strings.ToLower(token.Name.Local), attrs: make(map[string]string, len(token.Attr))}
			for _, a := range token.Attr {
				e.attrs[a.Name.Local] = a.Value
			}
			last.children = append(last.children, e)
			open = append(open, e)
			text.Reset()
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			open = open[:len(open)-1]
			if len(last.children) == 0 {
				last.text = text.String()
			}
		}
	}
}

func (e *entry) is(state string) bool { return e.attrs[state] == "true" }

func (e *entry) isNot(state string) bool { return e.attrs[state] == "false" }

func (e *entry) has(attr string) bool {
	_, found := e.attrs[attr]
	return found
}

// bounds is empty for an element with no place.
func (e *entry) bounds() backends.Rect {
	var x, y, w, h int16
	if _, err := fmt.Sscanf(e.attrs["screencoord"]+e.attrs["size"], "(%d, %d)(%d, %d)", &x, &y, &w, &h); err != nil {
		return backends.Rect{}
	}
	return backends.Rect{X: int(x), Y: int(y), W: int(w), H: int(h)}
}

// kind says whether an element below the top level is a window of its own. Only windows can be minimised.
func (e *entry) kind() backends.WindowKind {
	switch {
	case e.isNot("visible") || strings.HasPrefix(e.tag, "applicationframe") || strings.HasPrefix(e.tag, "windows-ui-core"):
		return ""
	case slices.Contains([]string{"tag-32768", "combolbox", "popup", "xaml_windowedpopupclass"}, e.tag):
		return backends.PopupWindow
	case e.has("minimized"):
		return backends.DialogWindow
	}
	return ""
}
