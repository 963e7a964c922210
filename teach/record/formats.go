package record

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// quantity is a number with what a field may put round it: a currency sign before, and a short unit after.
var quantity = regexp.MustCompile(`^\p{Sc}?\pZ*([-−]?(?:0|[1-9]\d*)(?:[.,'\pZ]\d+)*)\pZ*([^\d\pZ.,][^\d\pZ]{0,5})?$`)

// findFormats separates a typed value from the way in which its field shows it: 12 from "12,00 €", and
// 5550142 from "555-0142".
func findFormats(t *Timeline, gestures []gesture) []gesture {
	if t.Screens[0].Screen.Inferred {
		return gestures // OCR's slips would pass for formats.
	}
	fields := t.fieldReadings()
	for i := range gestures {
		g := &gestures[i]
		if g.Kind != bundles.Type || g.Secret || g.Text == "" || g.AsShown != "" {
			continue
		}
		f := formatFinder{timeline: t, gesture: g}
		if keys := newKeyRun(t, g.first, g.next); keys.onlyTypes() {
			f.typed = keys.text
		}
		for _, r := range fields.of(g.node().Ref, t.timeOf(g.next-1)) {
			f.later = append(f.later, r.Node.Value)
		}
		if g.on(backends.RoleCell) {
			f.later = []string{t.cellText(g)}
		}
		if !f.number() {
			f.mask()
		}
	}
	return gestures
}

// formatFinder finds the format of one typed value.
type formatFinder struct {
	timeline *Timeline
	// gesture has as its text what the field showed when the typing ended.
	gesture *gesture
	// typed is what the keys typed, if they did nothing else.
	typed string
	// later is what the field showed afterwards.
	later []string
}

// number reports whether the field showed the value as a number in a format of its own, and then sets that.
func (f formatFinder) number() bool {
	g := f.gesture
	values := []string{f.typed}
	if shown := quantity.FindStringSubmatch(g.Text); shown != nil && shown[2] != "" {
		// A unit that was there before is the field's own, whatever keys changed the number.
		if was := quantity.FindStringSubmatch(g.node().Value); was != nil && was[2] == shown[2] {
			values = append(values, shown[1])
		}
	}
	for _, value := range values {
		for _, shown := range slices.Backward(append([]string{g.Text}, f.later...)) {
			if shown == value || f.timeline.stored(shown) {
				continue
			}
			if p, ok := numberFormat(value, shown, g.Text); ok {
				g.Text = value
				g.Form = &p
				return true
			}
		}
	}
	return false
}

// numberFormat finds the format in which two texts both show a number.
func numberFormat(value, shown, other string) (bundles.Param, bool) {
	parts := quantity.FindStringSubmatch(shown)
	if parts == nil || value == "" || !quantity.MatchString(value) {
		return bundles.Param{}, false
	}
	for _, format := range []string{"", bundles.DecimalComma} {
		for _, unit := range []string{"", parts[2]} {
			p := bundles.Param{Type: bundles.Number, Format: format, Unit: unit}
			if standard, err := p.Parse(value); err == nil && p.Same(standard, shown) && p.Same(standard, other) {
				return p, true
			}
		}
	}
	return bundles.Param{}, false
}

// mask takes the typed characters for the value where the person named them or the database stored them. Otherwise
// the value is what the field shows, since a mask lets its own characters be typed over it.
func (f formatFinder) mask() {
	g := f.gesture
	known := f.timeline.named(f.typed) || f.timeline.stored(f.typed)
	if f.typed == "" || f.typed == g.Text || lettersAndDigits(g.Text) != f.typed || !known {
		return
	}
	mask := strings.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return bundles.MaskSlot
		}
		return r
	}, strings.TrimSpace(g.Text))
	if p := (bundles.Param{Type: bundles.Text, Format: mask}); p.Same(f.typed, g.Text) {
		g.Text = f.typed
		g.Form = &p
	}
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return r
		}
		return -1
	}, text)
}
