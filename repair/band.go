package repair

import (
	"errors"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// Word is one word of a container's text, with its part in a band.
type Word struct {
	Text string `json:"text"`
	// Varies is set for a word that may be anything, such as a version number or a date.
	Varies bool `json:"varies,omitempty"`
	// Param is set for a word that must be the run's own value of that parameter.
	Param string `json:"param,omitempty"`
}

// Line is the words of one label.
type Line []Word

var varying = lexicon.Pattern(`\d|^\W*{calendar}\W*$`)

// Lines reads the text of a container around a click, and guesses which words vary. A dialog's text
// is what it says beyond its title, or else its checkboxes' labels. That of a menu or a tab list is its other entries.
func Lines(s *target.Screen, container, clicked int, values bundles.Values) []Line {
	around := &s.Nodes[container]
	inDialog := around.Role == backends.RoleDialog
	var lines, checkboxes []Line
	for i, end := container+1, s.End(container); i < end; i++ {
		n := &s.Nodes[i]
		var says bool
		switch {
		case n.Is(backends.Hidden) || n.Role == backends.RoleTable:
			i = s.End(i) - 1
		case listsEntries(around.Role):
			// An entry whose words are in the clicked one's own would say nothing more.
			repeats := clicked >= 0 && strings.Contains(phrase(s.Nodes[clicked].Name), phrase(n.Name))
			says = n.Parent == container && len(lines) == 0 && !repeats
		case inDialog && n.Role == backends.RoleCheckbox && n.Name != "":
			i = s.End(i) - 1
			checkboxes = append(checkboxes, split(s, n.Name, values))
		case target.IsControl(n.Role):
			i = s.End(i) - 1
		case n.Role == backends.RoleLabel || n.Role == backends.RoleHeading:
			inTitle := inDialog && strings.Contains(" "+phrase(around.Name)+" ", " "+phrase(n.Name)+" ")
			says = !inTitle
		}
		if says && len(target.Words(n.Name)) > 0 {
			lines = append(lines, split(s, n.Name, values))
		}
	}
	if lines == nil {
		return checkboxes
	}
	return lines
}

func listsEntries(role backends.Role) bool {
	return role == backends.RoleMenu || role == backends.RoleMenuBar || role == backends.RoleTabList
}

// shortestValue is the length from which a value is recognised in a text. A shorter one is there by chance too often.
const shortestValue = 3

// split makes a line of a label. Numbers, dates, records' data and the run's values are taken to vary.
func split(s *target.Screen, label string, values bundles.Values) Line {
	var line Line
	for _, field := range strings.Fields(label) {
		line = append(line, Word{Text: field, Varies: varying().MatchString(field)})
	}
	vary := func(value string) {
		if len(value) >= shortestValue {
			line.eachWordOf(value, func(w *Word) { w.Varies = true })
		}
	}
	for _, private := range s.RecordText() {
		if strings.Contains(label, private) {
			vary(private)
		}
	}
	for name := range values.Public() {
		vary(values.Text(bundles.Value{Param: name}))
	}
	return line
}

// eachWordOf changes each word that is part of a text.
func (l Line) eachWordOf(text string, set func(*Word)) {
	count := len(strings.Fields(text))
	for i := 0; count > 0 && i+count <= len(l); i++ {
		if target.Mention(l[i:i+count].String(), text) >= 0 {
			for j := range count {
				set(&l[i+j])
			}
		}
	}
}

// mark makes the words that spell a value required, or its parameter.
func (l Line) mark(v bundles.Value, values bundles.Values) {
	l.eachWordOf(values.Text(v), func(w *Word) {
		w.Varies = false
		w.Param = v.Param
	})
}

func (l Line) String() string {
	texts := make([]string, len(l))
	for i, w := range l {
		texts[i] = w.Text
	}
	return strings.Join(texts, " ")
}

// ErrNoBand says that nothing readable surrounds a click.
var ErrNoBand = errors.New("nothing with readable text encloses the click, so it has no identity band")

// longestStretch keeps a band readable in flow.yaml; a longer sentence becomes several targets.
const longestStretch = 16

// BandOf makes a band that holds for a container of this role with these words. It refuses one that any
// such container would match.
func BandOf(role backends.Role, lines []Line) (bundles.Band, error) {
	var band bundles.Band
	add := func(v bundles.Value) {
		t := bundles.Target{Role: role, Mentioning: &v}
		if !inBand(band, &t) {
			band = append(band, t)
		}
	}
	for _, line := range lines {
		var stretch Line
		for i, w := range append(slices.Clone(line), Word{Varies: true}) {
			if !w.Varies && w.Param == "" {
				stretch = append(stretch, w)
				if len(stretch) < longestStretch && i < len(line) {
					continue
				}
			}
			if said := strings.Trim(stretch.String(), " .,:;!?…"); len(target.Words(said)) > 0 {
				add(bundles.Value{Text: said})
			}
			stretch = nil
			if w.Param != "" {
				add(bundles.Value{Param: w.Param})
			}
		}
	}
	if len(band) == 0 {
		return nil, ErrNoBand
	}
	return band, nil
}

func inBand(band bundles.Band, t *bundles.Target) bool {
	return slices.ContainsFunc(band, func(member bundles.Target) bool { return member.Equal(t) })
}

// containers lists what could give a click its band, nearest first: dialogs, menus, menu bars, tab
// lists and titled sections.
func containers(s *target.Screen, clicked int) []int {
	var all []int
	for p := range s.Ancestors(clicked) {
		n := &s.Nodes[p]
		titledSection := n.Role == backends.RoleGroup && n.Name+n.Label != ""
		if n.Role == backends.RoleDialog || listsEntries(n.Role) || titledSection {
			all = append(all, p)
		}
	}
	return all
}

// enclosingBand takes a click's band from the nearest container with readable text.
func enclosingBand(s *target.Screen, clicked int, values bundles.Values) (bundles.Band, error) {
	for _, container := range containers(s, clicked) {
		if band, err := BandOf(s.Nodes[container].Role, Lines(s, container, clicked, values)); err == nil {
			return band, nil
		}
		if s.Nodes[container].Role == backends.RoleDialog {
			break
		}
	}
	return nil, ErrNoBand
}
