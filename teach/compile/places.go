package compile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
)

// meaning is what a clicked text is taken for.
type meaning struct {
	// record is set for one of many records, and unset for a place in the application.
	record bool
	// doubtful is set when the evidence does not settle it, so that a person is asked.
	doubtful bool
}

var (
	surelyPlace    = meaning{}
	probablyPlace  = meaning{doubtful: true}
	probablyRecord = meaning{record: true, doubtful: true}
	surelyRecord   = meaning{record: true}
)

// shortestSearch is the fewest characters that are taken for a search.
const shortestSearch = 2

// places knows which of a demonstration's clicks go to places in the application, and which to records.
type places struct {
	database *database
	// meanings says what the row of each action is.
	meanings map[*action]meaning
	// fixed has the texts of places and the application's other words, and records the captions of records' rows.
	fixed, records []string
}

// findPlaces judges what each action is on, and notes which texts on some screens are the application's own.
func findPlaces(actions []*action, screens []*target.Screen, db *database) *places {
	p := &places{database: db, meanings: map[*action]meaning{}}
	for _, screen := range screens {
		p.fixed = append(p.fixed, db.ownWords(screen)...)
	}
	for i, a := range actions {
		row := rowOf(a)
		name := a.node().Name
		switch {
		case row >= 0:
			p.note(a, p.rowMeaning(a, row, actions[:i]))
		case mayPickByText(a) && a.on(backends.RoleLink, backends.RoleButton) && p.textMeaning(a, name) == surelyPlace:
			p.fixed = append(p.fixed, name) // A form is often titled like the link that opens it.
		}
	}
	return p
}

// takeListsForPlaces settles the doubts on lists with no headers, for steps that only find the way and write nothing.
func (p *places) takeListsForPlaces(actions []*action) {
	for _, a := range actions {
		if p.meanings[a] == probablyRecord && !hasHeaders(a.before, a.enclosing(backends.RoleTable)) {
			p.note(a, surelyPlace)
		}
	}
}

// note keeps the meaning of an action's row. The other rows of a list with no headers are of the same kind.
func (p *places) note(a *action, m meaning) {
	p.meanings[a] = m
	screen := a.before
	rows := []int{rowOf(a)}
	if list := screen.Nodes[rows[0]].Parent; !hasHeaders(screen, list) {
		rows = screen.ChildrenWith(list, backends.RoleRow)
	}
	for _, row := range rows {
		caption := screen.Caption(row)
		switch {
		case caption == "":
		case m.record:
			p.records = append(p.records, caption)
		case row == rowOf(a) || p.database.traceOf(caption) < held && !hasDigit(caption):
			p.fixed = append(p.fixed, caption)
		}
	}
}

// rowMeaning weighs the evidence on a row. Where there is none the row is a record: a run must then name it, and
// cannot write to the one that was shown.
func (p *places) rowMeaning(a *action, row int, earlier []*action) meaning {
	screen := a.before
	list := screen.Nodes[row].Parent
	texts := record.ShownAt(screen, row)
	if len(texts) == 0 {
		return surelyRecord
	}
	found := p.database.traceOf(texts...)
	tree := screen.Navigation(list)
	switch {
	case addsLine(a, row):
		return surelyPlace
	case found == concerned:
		return meaning{record: true, doubtful: tree}
	case tree && opensFormOf(a, texts[0]) && found != absent:
		return probablyRecord
	case tree:
		return meaning{doubtful: found != absent}
	case searchedFor(texts, list, a, earlier), opensFormOf(a, texts[0]):
		return surelyRecord
	case hasHeaders(screen, list):
		return meaning{record: true, doubtful: found < unknown}
	case found == absent:
		return meaning{doubtful: p.listsRecords(screen, row, found)}
	case found == unknown || p.listsRecords(screen, row, found):
		return probablyRecord
	}
	return probablyPlace
}

// listsRecords reports whether the database holds at least half of the texts in a row's list. One of a sidebar's
// items may be some record's text by chance.
func (p *places) listsRecords(screen *target.Screen, row int, own trace) bool {
	traces := []trace{own}
	for _, text := range record.Neighbours(screen, row) {
		traces = append(traces, p.database.traceOf(text))
	}
	all := len(traces)
	return 2*len(slices.DeleteFunc(traces, func(t trace) bool { return t < held })) >= all
}

// textMeaning weighs the evidence on a text outside any list, such as a link's. Most of those lead to places.
func (p *places) textMeaning(a *action, text string) meaning {
	found := p.database.traceOf(text)
	switch {
	case found == concerned && len(target.Words(text)) > 1:
		return surelyRecord
	case a.on(backends.RoleButton) && text == a.node().Name:
		return surelyPlace // It is a command, whatever row holds the same word.
	case found == concerned, found != absent && opensFormOf(a, text):
		return probablyRecord
	case found == held, hasDigit(target.Fold(text)):
		return probablyPlace
	}
	return surelyPlace
}

// recordIn finds a record's text within that of a link or button, as in "Edit Wren Hall". It gives "" for none.
func (p *places) recordIn(a *action) (string, meaning) {
	name := a.node().Name
	if len(p.database.earlierHolders(name)) > 0 {
		return "", surelyPlace // The whole of it is weighed.
	}
	for _, part := range p.database.partsOf(name) {
		switch repeated := repeatedForOthers(a, part); {
		case repeated && target.Distinctive(part) && hasLetter(part):
			return part, surelyRecord
		case (repeated || a.on(backends.RoleLink)) && target.Distinctive(part),
			len(strings.Fields(part)) > 1, opensFormOf(a, part):
			return part, probablyRecord
		}
	}
	for _, n := range a.after.Nodes {
		rest, held := target.Without(name, n.Value)
		if held && rest != "" && target.Distinctive(n.Value) && opensFormOf(a, n.Value) {
			return n.Value, probablyRecord
		}
	}
	return "", surelyPlace
}

// repeatedForOthers reports whether a control like an action's has the same words around another text.
func repeatedForOthers(a *action, part string) bool {
	before, after, _ := strings.Cut(a.node().Name, part)
	return slices.ContainsFunc(peersOf(a), func(name string) bool {
		return strings.HasPrefix(name, before) && strings.HasSuffix(name, after) && !strings.Contains(name, part)
	})
}

// peersOf lists the names of the elements that have the role and the depth of an action's, as a list's entries do.
func peersOf(a *action) []string {
	screen := a.before
	depth := func(i int) int { return len(slices.Collect(screen.Ancestors(i))) }
	own := depth(a.Node)
	var names []string
	for i, n := range screen.Nodes {
		if n.Role == a.node().Role && n.Name != "" && n.Name != a.node().Name && depth(i) == own {
			names = append(names, n.Name)
		}
	}
	return names
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func hasHeaders(screen *target.Screen, list int) bool {
	named := func(i int) bool { return screen.Nodes[i].Name != "" }
	return list >= 0 && slices.ContainsFunc(screen.ChildrenWith(list, backends.RoleHeader), named)
}

// addsLine reports whether a row is nothing but a link or a button that makes its list longer, as "Add a line" is.
func addsLine(a *action, row int) bool {
	screen := a.before
	texts := record.ShownAt(screen, row)
	command := a.on(backends.RoleLink, backends.RoleButton) && slices.Equal(texts, []string{a.node().Name})
	if !command || a.Kind != bundles.Click || screen.Nodes[row].Is(backends.Expandable) {
		return false
	}
	list := &screen.Nodes[screen.Nodes[row].Parent]
	after := a.after.Find(list.Ref)
	return after >= 0 && a.after.Nodes[after].Rows == list.Rows+1
}

// opensFormOf reports whether an action brought a text into a field, as picking a record does.
func opensFormOf(a *action, text string) bool {
	holds := func(n backends.Node) bool { return n.Role == backends.RoleTextbox && n.Value == text }
	return slices.ContainsFunc(a.after.Nodes, holds) && !slices.ContainsFunc(a.before.Nodes, holds)
}

// searchedFor reports whether a row holds the text that was typed last, and its list has changed since.
func searchedFor(texts []string, list int, a *action, earlier []*action) bool {
	for _, typing := range slices.Backward(earlier) {
		if typing.Kind != bundles.Type {
			continue
		}
		was := typing.before.Find(a.before.Nodes[list].Ref)
		changed := was < 0 || typing.before.Nodes[was].Rows != a.before.Nodes[list].Rows
		holds := strings.Contains(strings.ToLower(strings.Join(texts, " ")), strings.ToLower(typing.Text))
		return changed && holds && len(typing.Text) >= shortestSearch
	}
	return false
}
