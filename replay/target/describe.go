package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// ErrNoSelector says that a row of records shows none of the parameters, so nothing can find it again.
var ErrNoSelector = errors.New("the row shows none of the parameters")

// AmbiguousRowError says that several rows show all that a row's description can refer to.
type AmbiguousRowError struct {
	Target *bundles.Target
	Count  int
}

func (e *AmbiguousRowError) Error() string {
	return fmt.Sprintf("%d rows fit %s; name a value that only one row shows", e.Count, e.Target)
}

// Describe returns the shortest target that fits an element and no other on the screen. It holds no
// record's text: what a parameter shows is written as that parameter.
func Describe(s *Screen, i int, k Known) (*bundles.Target, error) {
	d := describer{s.indexed(), k}
	t, err := d.own(i)
	if err != nil {
		return nil, err
	}
	if t.Within, err = d.surroundings(i); err != nil {
		return nil, err
	}
	return d.singleOut(i, t)
}

// describer words the elements of one screen.
type describer struct {
	*Screen
	Known
}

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
	case d.nameForRecord(t, i), value == nil && d.nameWithoutKey(t, i):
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
	if lasts(d.Screen, n.ID, d.Known) && !mayBeRandom(d.Screen, n.ID, t, d.Values) {
		t.ID = n.ID
	}
	return t, nil
}

// nameForRecord describes a control that is called after a picked record. It reports whether the control is one.
func (d describer) nameForRecord(t *bundles.Target, i int) bool {
	field := holdsValue(t.Role) || d.Nodes[i].Name == ""
	if !mayBeForRecord(t.Role) || field && !d.perception().declaresLabel(&d.Nodes[i]) {
		return false
	}
	for _, name := range d.Picked {
		v := bundles.Value{Param: name}
		value := d.Values.Text(v)
		rest, held := Without(d.calledBy(i), value)
		picksByIt := !field && slices.Contains(d.Selectors, name) && len(value) >= shortestPrivate
		if !held || rest == "" || !picksByIt && !Distinctive(value) {
			continue
		}
		if t.Role == backends.RoleLink && !d.anotherMentions(i, value) {
			continue // The rest of a link is as often more of the record.
		}
		t.For = &v
		varies := numbered.MatchString(rest)
		switch stretch, _ := d.Stable(d.Screen, rest); {
		case field && !varies:
			t.Label = rest
		case !varies:
			t.Name = rest
		case !field && stretch != "":
			t.Mentioning = &bundles.Value{Text: stretch}
		}
		return true
	}
	return false
}

// anotherMentions reports whether an element of the same role, with another name, holds a value too.
func (d describer) anotherMentions(i int, value string) bool {
	own := &d.Nodes[i]
	return slices.ContainsFunc(d.Nodes, func(n backends.Node) bool {
		return n.Role == own.Role && n.Name != own.Name && strings.Contains(n.Name, value)
	})
}

// nameWithoutKey describes a command whose text holds a record's key by the words before it, if no other has them.
// It reports whether it did.
func (d describer) nameWithoutKey(t *bundles.Target, i int) bool {
	n := &d.Nodes[i]
	holds := func(key string) bool { return strings.Contains(n.Name, key) && Mention(n.Name, key) >= 0 }
	command := n.Role == backends.RoleButton || n.Role == backends.RoleLink
	if !command || !slices.ContainsFunc(d.Keys, holds) {
		return false
	}
	stretch, _ := d.Stable(d.Screen, n.Name)
	loose := bundles.Target{Role: n.Role, Mentioning: &bundles.Value{Text: stretch}}
	if stretch == "" || len(Matches(d.Screen, &loose, d.Values)) != 1 {
		return false
	}
	t.Mentioning = loose.Mentioning
	return true
}

// label is an element's label, unless it is a guess by position that may be a record's text.
func (d describer) label(i int) string {
	text := d.Label(i)
	if d.perception().declaresLabel(&d.Nodes[i]) {
		return clean(text)
	}
	if stretch, whole := d.Stable(d.Screen, text); whole && sameLabel(stretch, text) {
		return clean(text)
	}
	mentioned := func(private string) bool {
		return len(private) >= shortestPrivate && Mention(text, private) >= 0 && !slices.Contains(d.Fixed, private)
	}
	private := slices.ContainsFunc(d.RecordText(), mentioned) || slices.ContainsFunc(d.Private, mentioned)
	if private || d.Nodes[i].Role == backends.RoleGroup {
		return ""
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

// row describes a row by the parameters that it shows, or a place in the application by its text.
func (d describer) row(i int) (*bundles.Target, error) {
	t := &bundles.Target{Role: backends.RoleRow}
	table := d.Nodes[i].Parent
	for _, name := range d.Selectors {
		one := d.Known
		one.Selectors = []string{name}
		cells := slices.Collect(d.Children(i))
		at := slices.IndexFunc(cells, func(c int) bool {
			_, whole := one.selector(d.Nodes[c].Name)
			return whole
		})
		if at < 0 {
			continue
		}
		value := bundles.Value{Param: name}
		column := d.Header(table, d.Nodes[cells[at]].Index)
		switch {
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
		if n.Name != "" && d.isPlace(i) {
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

// isPlace reports whether a row leads to a place in the application, and is no record.
func (d describer) isPlace(row int) bool {
	caption := d.Caption(row)
	return slices.Contains(d.Fixed, caption) ||
		d.Navigation(d.Nodes[row].Parent) && !slices.Contains(d.Records, caption)
}

// surroundings describes the row or dialog around an element, or the list around a row when it has a twin. The
// same control means something else in another.
func (d describer) surroundings(i int) (*bundles.Target, error) {
	around := d.Enclosing(i, backends.RoleRow, backends.RoleDialog)
	if table := d.Nodes[i].Parent; d.Nodes[i].Role == backends.RoleRow && d.hasTwin(table) {
		return Describe(d.Screen, table, d.Known)
	}
	if around >= 0 && d.onlyLaysOut(around, i) {
		around = d.Enclosing(around, backends.RoleDialog)
	}
	if around < 0 {
		return nil, nil
	}
	t, err := d.own(around)
	if err == nil && t.Role == backends.RoleRow {
		t.Within, err = d.surroundings(around)
	}
	return t, err
}

// onlyLaysOut reports whether a control's container is a row with no text, which can be no record.
func (d describer) onlyLaysOut(container, i int) bool {
	return d.Nodes[container].Role == backends.RoleRow && d.Nodes[i].Role != backends.RoleCell &&
		d.Caption(container) == ""
}

// singleOut adds as little as makes a target unique: a container that it is in, one that the others
// are in, both, or as a last resort its place among its equals.
func (d describer) singleOut(i int, t *bundles.Target) (*bundles.Target, error) {
	fits := Matches(d.Screen, t, d.Values)
	if !slices.Contains(fits, i) {
		return nil, fmt.Errorf("%s cannot be described", t)
	}
	if len(fits) == 1 {
		return t, nil
	}
	if onCard := d.onCard(i, t); onCard != nil {
		return onCard, nil
	}
	if window := d.byContent(i, t); window != nil {
		return window, nil
	}
	inRow := t.Within != nil && t.Within.Role == backends.RoleRow
	withins := []*bundles.Target{t.Within}
	if cell := d.Enclosing(i, backends.RoleCell); inRow && cell >= 0 {
		column, _ := d.own(cell) // A cell always has a description.
		column.Within = t.Within
		withins = append(withins, column)
	}
	outsides := []*bundles.Target{nil}
	for _, other := range fits {
		switch {
		case other == i && !inRow:
			withins = append(withins, d.containers(i, t.Within)...)
		case other != i:
			outsides = append(outsides, d.containers(other, nil)...)
		}
	}
	m := newMatcher(d.Screen, d.Values)
	for _, outside := range outsides {
		for _, within := range withins {
			try := *t
			try.Within = within
			try.Outside = outside
			twinFits := slices.ContainsFunc(fits, func(other int) bool { return other != i && m.placed(other, &try) })
			if !twinFits && slices.Equal(Matches(d.Screen, &try, d.Values), []int{i}) {
				return &try, nil
			}
		}
	}
	if t.Role == backends.RoleRow || inRow && t.Role == backends.RoleCell {
		return nil, &AmbiguousRowError{Target: t, Count: len(fits)}
	}
	t.Nth = slices.Index(fits, i) + 1
	t.Of = len(fits)
	return t, nil
}

// onCard singles an element out by the record that its card shows, in a list that is no table. It may give nil.
func (d describer) onCard(i int, t *bundles.Target) *bundles.Target {
	for _, text := range CardTexts(d.Screen, i) {
		value, whole := d.selector(text)
		try := *t
		try.After = value
		if whole && slices.Equal(Matches(d.Screen, &try, d.Values), []int{i}) {
			return &try
		}
	}
	return nil
}

// byContent singles out a window by a control that the others of its title lack, since their order changes with each
// click. It may give nil.
func (d describer) byContent(i int, t *bundles.Target) *bundles.Target {
	if d.Root(i) != i {
		return nil
	}
	for j, end := i+1, d.End(i); j < end; j++ {
		n := &d.Nodes[j]
		named := n.Role == backends.RoleButton || n.Role == backends.RoleHeader || n.Role == backends.RoleMenuItem
		if !named || n.Is(backends.Hidden) || d.mayNameRecord(d.Screen, n.Name) {
			continue
		}
		try := *t
		try.Containing = &bundles.Target{Role: n.Role, Name: clean(n.Name)}
		if slices.Equal(Matches(d.Screen, &try, d.Values), []int{i}) {
			return &try
		}
	}
	return nil
}

// containers describes each ancestor of an element that has a name or a telling role, nearest first.
func (d describer) containers(i int, around *bundles.Target) []*bundles.Target {
	var all []*bundles.Target
	for p := range d.Ancestors(i) {
		t, err := d.own(p)
		if err != nil || t.Role == backends.RoleScroll || t.Role == backends.RoleGroup && t.Name+t.Label+t.ID == "" {
			continue
		}
		if t.Role != backends.RoleDialog {
			t.Within = around
		}
		all = append(all, t)
		if t.Role == backends.RoleDialog {
			break
		}
	}
	return all
}

// identifyingRoles are the roles that can say which record is open, most telling first. A selected row comes
// last, since the form may show another record than the list behind it.
var identifyingRoles = []backends.Role{
	backends.RoleHeading, backends.RoleTextbox, backends.RoleCombobox, backends.RoleLabel,
	backends.RoleDialog, backends.RoleTab, backends.RoleWindow, backends.RoleGroup, backends.RoleRow,
}

// identifying describes an element that shows the selector, and ranks it. Lower is better.
func (d describer) identifying(i, form int) (*bundles.Target, int) {
	n := &d.Nodes[i]
	rank := slices.Index(identifyingRoles, n.Role)
	if n.Role == backends.RoleGroup && !d.Inside(form, i) {
		return nil, 0 // It may be a card in a list.
	}
	if rank < 0 || d.Enclosing(i, backends.RoleStatus, backends.RoleCell, backends.RoleMenu) >= 0 {
		return nil, 0
	}
	if d.Root(i) != d.Root(form) {
		rank += len(identifyingRoles)
	}
	if n.Role == backends.RoleRow {
		t, err := d.row(i)
		if err != nil || len(t.Params()) == 0 || !newMatcher(d.Screen, d.Values).selected(i) {
			return nil, 0
		}
		t.Selected = true
		if d.hasTwin(n.Parent) {
			t.Within, _ = d.surroundings(i)
		}
		return t, rank
	}
	value, whole := d.selector(d.Text(i))
	if value == nil {
		return nil, 0
	}
	t := &bundles.Target{Role: n.Role, Showing: value, Selected: n.Role == backends.RoleTab}
	if n.Role == backends.RoleGroup { // Its title counts, and not a list that it holds.
		t.Showing = nil
		t.For = value
	}
	if IsControl(n.Role) && !whole {
		t.Showing = nil
		t.Mentioning = value
	}
	if holdsValue(n.Role) || n.Role == backends.RoleLabel && whole {
		t.Label = d.label(i)
	}
	if n.Role == backends.RoleLabel &&
		slices.ContainsFunc(d.Nodes, func(n backends.Node) bool { return n.Role == backends.RoleStatus }) {
		t.Outside = &bundles.Target{Role: backends.RoleStatus} // a status line may still name the last record
	}
	t.Within, _ = d.surroundings(i)
	if !slices.Contains(Matches(d.Screen, t, d.Values), i) {
		return nil, 0
	}
	return t, rank
}

// bare is an element without anything that may belong to a record.
func (d describer) bare(i int, wanted func(string) bool) (backends.Node, bool) {
	n := &d.Nodes[i]
	const lasting = backends.Editable | backends.Multiline | backends.Secret | backends.Expandable |
		backends.Modal | backends.Required | backends.Offscreen
	bare := backends.Node{Role: n.Role, State: n.State & lasting, Index: n.Index}
	table := d.Enclosing(i, backends.RoleTable)
	switch {
	case n.Is(backends.Hidden) || n.Role == backends.RoleOption || n.Role == backends.RoleSlider:
		return bare, false
	case table >= 0 && n.Role != backends.RoleHeader:
		bare.Name = n.Name
		return bare, d.inPlace(i)
	case isTextRole(n.Role) || n.Role == backends.RoleImage || n.Role == backends.RoleScroll:
		return bare, n.Parent < 0
	}
	t, err := d.own(i)
	if err != nil {
		return bare, false
	}
	bare.Name = t.Name
	bare.Label = t.Label
	bare.ID = t.ID
	if t.Mentioning != nil {
		bare.Name = t.Mentioning.Text
	}
	if IsControl(n.Role) && !wanted(bare.Name) && d.mayNameRecord(d.Screen, n.Name) {
		bare.Name = "" // A link or a recent file may be named after a record.
	}
	if n.Role != backends.RoleGroup {
		return bare, true
	}
	if !wanted(bare.Label) {
		bare.Label = ""
	}
	return bare, n.Parent < 0 || bare.Name+bare.Label != ""
}

// inPlace reports whether an element is the row of a place in the application, or one of its cells or links.
func (d describer) inPlace(i int) bool {
	switch d.Nodes[i].Role {
	case backends.RoleRow:
		return d.isPlace(i)
	case backends.RoleCell, backends.RoleLink:
		row := d.Enclosing(i, backends.RoleRow)
		return row >= 0 && d.isPlace(row)
	}
	return false
}

// hasTwin reports whether a labelled list offers rows that another in its window does too, as "From" and "To" do.
func (d describer) hasTwin(table int) bool {
	if table < 0 || d.Nodes[table].Role != backends.RoleTable || d.label(table) == "" {
		return false
	}
	own := d.Census(d.ChildrenWith(table, backends.RoleRow))
	root := d.Root(table)
	for i := range d.Nodes {
		n := &d.Nodes[i]
		if n.Role != backends.RoleRow || n.Parent == table || n.Is(backends.Hidden) || d.Root(i) != root {
			continue
		}
		if d.Caption(i) == "" || own[d.Key(i)] == 0 {
			continue
		}
		if other := d.label(n.Parent); other != "" && other != d.label(table) {
			return true
		}
	}
	return false
}
