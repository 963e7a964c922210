package compile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

const (
	// maxLabelWords is the longest label that names a parameter. A longer one is taken for a tooltip.
	maxLabelWords = 5
	// shortestGuess is the fewest bytes of a text that names a field only by lying near it. Less is a unit or a sign.
	shortestGuess = 3
)

var (
	// aside is a note in brackets, and afterword a further sentence.
	aside     = regexp.MustCompile(`\([^)]*\)?|\[[^\]]*\]?`)
	afterword = regexp.MustCompile(`(?s)(\pL{4})\.\s.*|([:?…\n]|\.\.\.).*`)
	// prompt is the words before a name that only ask for the value.
	prompt = lexicon.Pattern(`^{prompt}\s`)
	// example begins a placeholder that shows a value in place of a name.
	example  = lexicon.Pattern(`^{example}\b|@|^\W*\d`)
	codeWord = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\pL+`)
)

// nameOf makes a name from a label, or gives "" when the label is no name.
func nameOf(label string) string {
	label = afterword.ReplaceAllString(aside.ReplaceAllString(label, ""), "$1")
	for label = strings.TrimSpace(label); prompt().MatchString(label); {
		label = prompt().ReplaceAllString(label, "")
	}
	words := slices.DeleteFunc(target.Words(label), lexicon.Required.Has)
	if len(words) > maxLabelWords || example().MatchString(label) {
		return ""
	}
	return slug(strings.Join(words, " "))
}

// guessedName is nameOf for a text that may have nothing to do with the field, or be a record's.
func guessedName(screen *target.Screen, text string, params *paramSet) string {
	if name := nameOf(params.stablePart(screen, text)); len(name) >= shortestGuess && utf8.RuneCountInString(name) > 1 {
		return name
	}
	return ""
}

// nameField names the parameter of a field as a person would: by its label or its column, and with its section when
// another field has that name. With no label it goes by the text beside it, its section, or where its value is stored.
func nameField(a *action, label string, kind bundles.ParamType, params *paramSet) string {
	label = withoutRecord(label, params)
	if a.Node < 0 || a.inUnlistedField() {
		return params.firstFree([]string{nameOf(label), storedName(a.Text, false, params)}, string(kind))
	}
	screen := a.before
	section := sectionOf(screen, a.Node)
	var own string
	switch {
	case nameOf(sheetTitle(a)) != "":
		own = nameOf(sheetTitle(a))
	case a.enclosing(backends.RoleCell) >= 0 && nameOf(columnOf(a)) != "":
		own = nameOf(columnOf(a))
	case a.on(backends.RoleCell) || a.node().Label != "" || a.node().Name != "":
		own = nameOf(strings.TrimSuffix(label, section)) // A toolkit may append the section's title.
	default:
		own = guessedName(screen, label, params)
	}
	sectionName := guessedName(screen, section, params)
	stored := storedName(a.Text, a.Kind == bundles.Choose, params)
	names := []string{own, stored}
	switch {
	case own == "" && a.on(backends.RoleCell):
		names = []string{stored, sectionName}
	case own == "":
		beside := guessedName(screen, screen.LabelBeside(a.Node), params)
		above := guessedName(screen, labelOfFieldAbove(a), params)
		names = []string{beside, sectionName, above, stored, nameInCode(a.node().ID)}
	case sectionName != "":
		names = []string{own, sectionName + "_" + own, stored}
	}
	return params.firstFree(names, string(kind))
}

// withoutRecord is a label without the record that it is called after, as "Note on" is of "Note on Wren Hall".
func withoutRecord(label string, params *paramSet) string {
	named := slices.Sorted(maps.Values(params.named))
	for _, part := range append(params.demo.places.database.partsOf(label), named...) {
		if rest, held := target.Without(label, part); held && rest != "" && target.Distinctive(part) {
			label = rest
		}
	}
	return label
}

// nameRecord names the parameter by which a record is picked: by its column's header, or by where its text is stored.
func nameRecord(text, header string, params *paramSet) string {
	return params.firstFree([]string{nameOf(header), storedName(text, true, params)}, "record")
}

// sectionOf is the title of the nearest titled container around an element, or "".
func sectionOf(screen *target.Screen, i int) string {
	for p := range screen.Ancestors(i) {
		if n := &screen.Nodes[p]; n.Role == backends.RoleGroup && n.Name != "" {
			return n.Name
		}
	}
	return ""
}

// storedName names a value by the column that holds it. One that picks a row is named for the row's table, where
// the column says only "name", or repeats the table's.
func storedName(text string, picks bool, params *paramSet) string {
	place, found := params.demo.places.database.columnOf(text)
	if !found {
		return ""
	}
	name := nameInCode(place.Column)
	table := nameInCode(place.Table)
	thing := table[strings.LastIndex(table, "_")+1:]
	if !picks {
		return name
	}
	for word := range strings.SplitSeq(name, "_") {
		if len(word) >= shortestGuess && strings.HasPrefix(thing, word) {
			return word
		}
	}
	if lexicon.PlainColumn.Has(name) {
		return thing
	}
	return name
}

// nameInCode spells a programmer's name, such as "priceIn" or "id_email", in lower-case words.
func nameInCode(code string) string {
	words := codeWord.FindAllString(code, -1)
	words = slices.DeleteFunc(words, func(word string) bool { return strings.EqualFold(word, "id") })
	if name := slug(strings.Join(words, " ")); len(words) <= maxLabelWords && len(name) >= shortestGuess {
		return name
	}
	return ""
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// labelOfFieldAbove is the label of the nearest labelled field straight above a field, as "Address" is for
// its further lines.
func labelOfFieldAbove(a *action) string {
	screen := a.before
	own := a.node()
	nearest := -1
	for i, n := range screen.Nodes {
		aligned := n.Role == own.Role && n.Window == own.Window && n.Bounds.X == own.Bounds.X &&
			n.Bounds.W == own.Bounds.W
		nearer := nearest < 0 || n.Bounds.Y > screen.Nodes[nearest].Bounds.Y
		if aligned && n.Bounds.Y < own.Bounds.Y && nearer && screen.Label(i) != "" {
			nearest = i
		}
	}
	if nearest < 0 {
		return ""
	}
	return screen.Label(nearest)
}
