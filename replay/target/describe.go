package target

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// ErrNoSelector says that a row of records shows none of the parameters, so nothing can find it again.
var ErrNoSelector = errors.New("the row shows none of the parameters")

// Describe returns the shortest target that fits an element and no other on the screen. It holds no
// record's text: what a parameter shows is written as that parameter.
func Describe(s *Screen, i int, k Known) (*bundles.Target, error) {
	d := describer{s.indexed(), k}
	t, err := d.own(i)
	if err != nil {
		return nil, err
	}
	if t.Within, err = d.home(i); err != nil {
		return nil, err
	}
	return d.singleOut(i, t)
}

type describer struct {
	*Screen
	Known
}

// generated marks an id that a toolkit numbers afresh on each start.
var generated = regexp.MustCompile(`\d\d|^\d|[:#]|[-_.]\d$`)

// own describes an element by what it is, whatever lies around it.
func (d describer) own(i int) (*bundles.Target, error) {
	n := &d.Nodes[i]
	t := &bundles.Target{Role: n.Role, Picture: n.Picture}
	switch n.Role {
	case backends.RoleRow:
		return d.row(i)
	case backends.RoleCell:
		t.Column = d.Header(d.Enclosing(i, backends.RoleTable), n.Index)
		return t, nil
	case backends.RoleWindow, backends.RoleDialog, backends.RoleHeading, backends.RoleLabel, backends.RoleTab:
		d.title(t, n.Name)
		if t.Name != "" || t.Mentioning != nil || n.Role == backends.RoleWindow || n.Role == backends.RoleDialog {
			return t, nil
		}
	}
	value, whole := d.selector(n.Name)
	switch {
	case holdsValue(n.Role) || n.Name == "":
		t.Label = d.label(i)
	case whole:
		t.Showing = value
	case value != nil && n.Role != backends.RoleButton:
		t.Mentioning = value
	case IsControl(n.Role) && n.Role != backends.RoleTab:
		t.Name = clean(n.Name)
	default:
		d.title(t, n.Name)
	}
	if !generated.MatchString(n.ID) {
		t.ID = n.ID
	}
	return t, nil
}

// label is an element's label, unless it is a guess by position that may be a record's text.
func (d describer) label(i int) string {
	text := d.Label(i)
	if stretch, whole := d.Stable(
		d.Screen,
		text,
	); (d.Nodes[i].Label == "" || d.Inferred) &&
		(!whole || !sameLabel(stretch, text)) {
		if slices.ContainsFunc(
			append(d.RecordText(), d.Private...),
			func(p string) bool { return len(p) >= shortestPrivate && Mention(text, p) >= 0 },
		) ||
			d.Nodes[i].Role == backends.RoleGroup {
			return ""
		}
	}
	return clean(text)
}

func clean(label string) string {
	if trimmed := strings.TrimRight(strings.TrimSpace(label), ": *"); trimmed != "" {
		return trimmed
	}
	return label
}

// title describes an element by the part of its text that stays the same.
func (d describer) title(t *bundles.Target, text string) {
	stretch, whole := d.Stable(d.Screen, text)
	parts := t.Role == backends.RoleWindow || t.Role == backends.RoleDialog || t.Role == backends.RoleTab
	switch {
	case stretch == "":
	case whole && (parts || sameLabel(stretch, text)):
		t.Name = clean(stretch)
	default:
		t.Mentioning = &bundles.Value{Text: stretch}
	}
}

// row describes a row by the parameters that it shows, or a place in a navigation tree by its text.
func (d describer) row(i int) (*bundles.Target, error) {
	t := &bundles.Target{Role: backends.RoleRow}
	table := d.Nodes[i].Parent
	for _, name := range d.Selectors {
		one := d.Known
		one.Selectors = []string{name}
		cells := slices.Collect(d.Children(i))
		at := slices.IndexFunc(cells, func(c int) bool { _, whole := one.selector(d.Nodes[c].Name); return whole })
		if at < 0 {
			continue
		}
		switch value, column := (bundles.Value{Param: name}), d.Header(table, d.Nodes[cells[at]].Index); {
		case t.Showing == nil:
			t.Showing = &value
			t.Column = column
		case column == t.Column:
		case t.Also == nil:
			t.Also = map[string]bundles.Value{column: value}
		default:
			t.Also[column] = value
		}
	}
	if t.Showing != nil {
		return t, nil
	}
	for c := range d.Children(i) {
		n := &d.Nodes[c]
		t.Column = d.Header(table, n.Index)
		if d.Navigation(table) && n.Name != "" {
			t.Showing = &bundles.Value{Text: n.Name}
			return t, nil
		}
		t.Mentioning, _ = d.selector(n.Name)
		if t.Mentioning != nil {
			return t, nil
		}
	}
	return nil, ErrNoSelector
}

// home describes the row or dialog around an element, or the list around a row when it has a twin. The
// same control means something else in another.
func (d describer) home(i int) (*bundles.Target, error) {
	around := d.Enclosing(i, backends.RoleRow, backends.RoleDialog)
	if table := d.Nodes[i].Parent; d.Nodes[i].Role == backends.RoleRow && d.twinned(table) {
		return Describe(d.Screen, table, d.Known)
	}
	if around < 0 {
		return nil, nil
	}
	t, err := d.own(around)
	if err == nil && t.Role == backends.RoleRow {
		t.Within, err = d.home(around)
	}
	return t, err
}

// singleOut adds as little as makes a target unique: a container that it is in, one that the others
// are in, both, or as a last resort its place among its equals.
func (d describer) singleOut(i int, t *bundles.Target) (*bundles.Target, error) {
	fits := Matches(d.Screen, t, d.Values)
	if !slices.Contains(fits, i) {
		return nil, fmt.Errorf("%s cannot be described", t)
	}
	withins, outsides := []*bundles.Target{t.Within}, []*bundles.Target{nil}
	for _, other := range fits {
		switch {
		case len(fits) == 1:
			return t, nil
		case other == i && (t.Within == nil || t.Within.Role != backends.RoleRow):
			withins = append(withins, d.containers(i, t.Within)...)
		case other != i:
			outsides = append(outsides, d.containers(other, nil)...)
		}
	}
	for _, outside := range outsides {
		for _, within := range withins {
			try := *t
			try.Within = within
			try.Outside = outside
			twinFits := slices.ContainsFunc(
				fits,
				func(other int) bool { return other != i && (matcher{d.Screen, d.Values}).placed(other, &try) },
			)
			if !twinFits && slices.Equal(Matches(d.Screen, &try, d.Values), []int{i}) {
				return &try, nil
			}
		}
	}
	if t.Role == backends.RoleRow ||
		t.Within != nil && t.Within.Role == backends.RoleRow && t.Role == backends.RoleCell {
		return nil, fmt.Errorf("%d rows fit %s; name a value that only one row shows with --param", len(fits), t)
	}
	t.Nth = slices.Index(fits, i) + 1
	t.Of = len(fits)
	return t, nil
}

// containers describes each ancestor of an element that has a name or a telling role, nearest first.
func (d describer) containers(i int, home *bundles.Target) []*bundles.Target {
	var all []*bundles.Target
	for p := range d.Ancestors(i) {
		t, err := d.own(p)
		if err != nil || t.Role == backends.RoleScroll || t.Role == backends.RoleGroup && t.Name+t.Label+t.ID == "" {
			continue
		}
		if t.Role != backends.RoleDialog {
			t.Within = home
		}
		all = append(all, t)
		if t.Role == backends.RoleDialog {
			break
		}
	}
	return all
}
