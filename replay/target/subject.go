package target

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// Without takes a value out of a text that holds it whole, as "Edit" is left of "Edit Wren Hall".
func Without(text, value string) (rest string, held bool) {
	at := Mention(text, value)
	if at < 0 {
		return text, false
	}
	text = norm.NFC.String(text)
	end := at + len(norm.NFC.String(strings.TrimSpace(value)))
	rest = strings.Join(strings.Fields(text[:at]+" "+text[end:]), " ")
	return strings.TrimFunc(rest, func(r rune) bool { return !wordy(r) }), true
}

// Distinctive reports whether a text is unlikely to be part of the application's own words by chance.
func Distinctive(text string) bool {
	several := len(strings.Fields(text)) > 1
	return utf8.RuneCountInString(text) >= shortestPrivate && (several || strings.ContainsFunc(text, unicode.IsDigit))
}

// calledBy is an element's own text, or a field's label.
func (s *Screen) calledBy(i int) string {
	if n := &s.Nodes[i]; n.Name != "" && !holdsValue(n.Role) {
		return n.Name
	}
	return s.Label(i)
}

// calledFor checks the name or label of a target that has For: it is what remains without the value.
func (m matcher) calledFor(i int, t *bundles.Target) bool {
	rest, held := Without(m.calledBy(i), m.values.Text(*t.For))
	want := cmp.Or(t.Name, t.Label)
	return held && (want == "" || sameLabel(rest, want))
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

func mayBeForRecord(r backends.Role) bool {
	switch r {
	case backends.RoleButton, backends.RoleLink, backends.RoleMenuItem, backends.RoleCheckbox, backends.RoleExpander:
		return true
	}
	return holdsValue(r)
}

// anotherMentions reports whether an element of the same role, with another name, holds a value too.
func (d describer) anotherMentions(i int, value string) bool {
	own := &d.Nodes[i]
	return slices.ContainsFunc(d.Nodes, func(n backends.Node) bool {
		return n.Role == own.Role && n.Name != own.Name && strings.Contains(n.Name, value)
	})
}

// nameWithoutKey describes a button whose text holds a record's key by the words before that, if no other has them.
// It reports whether it did.
func (d describer) nameWithoutKey(t *bundles.Target, i int) bool {
	n := &d.Nodes[i]
	holds := func(key string) bool { return strings.Contains(n.Name, key) && Mention(n.Name, key) >= 0 }
	if n.Role != backends.RoleButton || !slices.ContainsFunc(d.Keys, holds) {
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
