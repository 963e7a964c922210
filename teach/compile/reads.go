package compile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
)

// output is what one action reads or downloads.
type output struct {
	name, text string
	// used is set when a later action enters it or picks by it, and format is then how the screen wrote it.
	used   bool
	format string
}

// findOutputs names what is read and downloaded. A value that a later action uses is named as a person would have
// named it, so that the other passes make a parameter of it.
func findOutputs(actions []*action, params *paramSet) map[*action]output {
	outputs := map[*action]output{}
	for i, a := range actions {
		if a.Kind != bundles.Read && a.Kind != bundles.Download {
			continue
		}
		o := output{text: a.Text}
		if a.Kind == bundles.Read && !a.on(backends.RoleTable) {
			o.text = driver.ValueOf(a.before, a.Node)
		}
		_, _, given := usedIn(actions[:i], o.text, params.demo)
		entered, format, used := usedIn(actions[i+1:], o.text, params.demo)
		o.name = nameOutput(a, o.text, given, params)
		o.used = used && !given
		o.format = format
		params.reserve(o.name, entered, o.used)
		outputs[a] = o
	}
	return outputs
}

// nameOutput takes the name that the person gave to the text, unless that is a value which the task is given.
func nameOutput(a *action, text string, given bool, params *paramSet) string {
	for _, name := range params.names() {
		if params.named[name] == text && !given {
			return name
		}
	}
	label := "download"
	switch {
	case a.Kind == bundles.Download:
	case a.on(backends.RoleTable):
		label = cmp.Or(guessedName(a.before, a.before.Label(a.Node), params), "table")
	case a.on(backends.RoleCell) && nameOf(columnOf(a)) != "":
		label = columnOf(a)
	case a.on(backends.RoleTextbox, backends.RoleCombobox):
		label = a.before.Label(a.Node)
	default:
		label = guessedName(a.before, cmp.Or(target.Beside(a.before, a.Node), text), params)
	}
	return params.firstFree([]string{nameOf(label), nameOf(label) + "_shown"}, "value")
}

// longestByChance is the length up to which a text, such as 1, is typed or picked although it has nothing to do with
// one that was read.
const longestByChance = 2

// usedIn finds the first of some actions that enters a text that was read, or picks by it. It gives the text as that
// action has it, and the format in which it was read where that is another.
func usedIn(actions []*action, read string, demo *demonstration) (entered, format string, used bool) {
	read = strings.TrimSpace(read)
	for _, a := range actions {
		switch {
		case read == "" || a.Secret || utf8.RuneCountInString(read) <= longestByChance && !a.Pasted:
		case a.Kind == bundles.Upload && baseName(a.Text) == baseName(read):
			return a.Text, "", true
		case a.Fills():
			if format, same := sameValue(read, a, demo); same {
				return a.Text, format, true
			}
		case a.Kind == bundles.OpenPage && slices.Contains(addressPart.FindAllString(a.Address, -1), read),
			a.Kind.Clicks() && a.Node >= 0 && slices.Contains(record.ShownAt(a.before, a.Node), read):
			return read, "", true
		}
	}
	return "", "", false
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// sameValue reports whether an action enters a text, or the date or number that it spells in some format.
func sameValue(read string, a *action, demo *demonstration) (format string, same bool) {
	if strings.TrimSpace(a.Text) == read {
		return "", true
	}
	p := inferType(demo, a.Text, a.node())
	if a.Form != nil {
		p = *a.Form
	}
	entered, err := p.Parse(a.Text)
	if err != nil || p.Type != bundles.Date && p.Type != bundles.Number {
		return "", false
	}
	formats := []string{"", "0.0", bundles.DecimalComma}
	if p.Type == bundles.Date {
		formats = []string{"", formatOf(read, entered)}
	}
	for _, format := range formats {
		if value, err := p.FromScreen(read, format); err == nil && (bundles.Param{Type: p.Type}).Same(entered, value) {
			return format, true
		}
	}
	return "", false
}

// markRead says of the parameters that steps read that no run is given them.
func markRead(declared map[string]bundles.Param, outputs map[*action]output) map[string]bundles.Param {
	marked := maps.Clone(declared)
	for _, o := range outputs {
		if p, ok := marked[o.name]; ok && o.used {
			p.Read = true
			marked[o.name] = p
		}
	}
	return marked
}
