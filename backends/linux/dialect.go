//go:build linux

package linux

import "github.com/reprise/reprise/backends/linux/internal/atspi"

// dialect puts right what one toolkit says in its own way, so that the reader deals with one kind of tree.
type dialect interface {
	// adjust corrects an element's native role and states, before anything is made of them.
	adjust(e *element)
	// enter corrects an element whose place is known, before its children are read.
	enter(e *element)
	// sift gives those of an element's children that are to be read.
	sift(e *element, children []atspi.Object) []atspi.Object
	// shape rebuilds an element from its children, before the shapes that all toolkits share.
	shape(e *element)
}

// plainDialect has nothing to put right. The others embed it.
type plainDialect struct{}

func (plainDialect) adjust(*element) {}

func (plainDialect) enter(*element) {}

func (plainDialect) sift(_ *element, children []atspi.Object) []atspi.Object { return children }

func (plainDialect) shape(*element) {}

func dialectOf(r *reader) dialect {
	switch {
	case r.office:
		return officeDialect{r: r}
	case r.toolkit == qt:
		return qtDialect{r: r}
	case r.toolkit == gtk4:
		return gtk4Dialect{r: r}
	case r.toolkit == swing:
		return swingDialect{r: r}
	case r.toolkit == chromium:
		return chromiumDialect{r: r}
	}
	return plainDialect{}
}
