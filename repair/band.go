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
	role := s.Nodes[container].Role
	var lines, boxes []Line
	for i, end := container+1, s.End(container); i < end; i++ {
		n := &s.Nodes[i]
		says := n.Role == backends.RoleLabel || n.Role == backends.RoleHeading
		switch {
		case n.Is(backends.Hidden) || n.Role == backends.RoleTable:
			i = s.End(i) - 1
			continue
		case role == backends.RoleMenu || role == backends.RoleMenuBar || role == backends.RoleTabList:
			// An entry whose words are in the clicked one's own would say nothing more.
			says = n.Parent == container && len(lines) == 0 &&
				(clicked < 0 || !strings.Contains(phrase(s.Nodes[clicked].Name), phrase(n.Name)))
		case n.Role == backends.RoleCheckbox && role == backends.RoleDialog && n.Name != "":
			i = s.End(i) - 1
			boxes = append(boxes, split(s, n.Name, values))
		case target.IsControl(n.Role):
			i = s.End(i) - 1
			says = false
		case role == backends.RoleDialog:
			says = says && !strings.Contains(" "+phrase(s.Nodes[container].Name)+" ", " "+phrase(n.Name)+" ")
		}
		if says && len(target.Words(n.Name)) > 0 {
			lines = append(lines, split(s, n.Name, values))
		}
	}
	if lines == nil {
		return boxes
	}
	return lines
}

func split(s *target.Screen, label string, values bundles.Values) Line {
	var line Line
	for _, field := range strings.Fields(label) {
		line = append(line, Word{Text: field, Varies: varying().MatchString(field)})
	}
	vary := func(value string) {
		if len(value) >= 3 {
			line.spelling(value, func(w *Word) { w.Varies = true })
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

// spelling changes each word that is part of a text.
func (l Line) spelling(text string, set func(*Word)) {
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
	l.spelling(values.Text(v), func(w *Word) {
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
		if t := (bundles.Target{Role: role, Mentioning: &v}); !slices.ContainsFunc(
			band,
			func(o bundles.Target) bool { return o.Equal(&t) },
		) {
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

// Containers lists what could give a click its band, nearest first: dialogs, menus, menu bars, tab
// lists and titled sections.
func Containers(s *target.Screen, clicked int) []int {
	var all []int
	for p := range s.Ancestors(clicked) {
		switch n := &s.Nodes[p]; n.Role {
		case backends.RoleDialog, backends.RoleMenu, backends.RoleMenuBar, backends.RoleTabList:
			all = append(all, p)
		case backends.RoleGroup:
			if n.Name+n.Label != "" {
				all = append(all, p)
			}
		}
	}
	return all
}

// enclosingBand takes a click's band from the nearest container with readable text.
func enclosingBand(s *target.Screen, clicked int, values bundles.Values) (bundles.Band, error) {
	for _, container := range Containers(s, clicked) {
		if band, err := BandOf(s.Nodes[container].Role, Lines(s, container, clicked, values)); err == nil {
			return band, nil
		}
		if s.Nodes[container].Role == backends.RoleDialog {
			break
		}
	}
	return nil, ErrNoBand
}
