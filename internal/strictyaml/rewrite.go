package strictyaml

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/pattern"
)

// Rewrites gives ways to change a document from saying one thing to saying another, those that keep most of it
// first. was and now are the two as the program writes them, in block style. The caller takes the first that
// reads back right, which the last always does. Comments on what changes move above it.
func Rewrites(text, was, now string) []string {
	lines := splitLines(text)
	kept := rewriteKeys(splitEntries(lines), splitEntries(splitLines(was)), splitEntries(splitLines(now)))
	return []string{joinLines(kept), joinLines(append(comments(lines), splitLines(now)...))}
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// entry is a key or a list's item, with the comments above it and the lines under it.
type entry struct {
	// head is the place of its first line that is no comment.
	head  int
	lines []string
}

func (e entry) key() string {
	key, _, _ := strings.Cut(strings.TrimSpace(e.lines[e.head]), ":")
	return key
}

func (e entry) equal(o entry) bool { return slices.Equal(e.lines, o.lines) }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// splitEntries parts some lines at each that is indented as the first. Comments go with the entry below them.
func splitEntries(lines []string) []entry {
	var entries []entry
	var waiting []string
	var first string
	for _, line := range lines {
		waiting = append(waiting, line)
		bare := strings.TrimSpace(line)
		if bare == "" || bare[0] == '#' {
			continue
		}
		if entries == nil {
			first = line
		}
		isItem := bare[0] == '-' // A list may stand at its key's own indent.
		if indentOf(line) == indentOf(first) && isItem == (strings.TrimSpace(first)[0] == '-') {
			entries = append(entries, entry{head: len(waiting) - 1})
		}
		last := &entries[len(entries)-1]
		last.lines = append(last.lines, waiting...)
		waiting = nil
	}
	if n := len(entries); n > 0 {
		entries[n-1].lines = append(entries[n-1].lines, waiting...)
	}
	return entries
}

func findEntry(entries []entry, key string) (entry, bool) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.key() == key })
	if i < 0 {
		return entry{}, false
	}
	return entries[i], true
}

// rewriteKeys rewrites the keys of a mapping that differ.
func rewriteKeys(text, was, now []entry) []string {
	var lines []string
	for _, e := range text {
		old, had := findEntry(was, e.key())
		switch fresh, has := findEntry(now, e.key()); {
		case old.equal(fresh):
			lines = append(lines, e.lines...)
		case had && has:
			lines = append(lines, rewriteEntry(e, old, fresh)...)
		default:
			lines = append(lines, replaceEntry(e, fresh)...)
		}
	}
	for _, fresh := range now {
		_, written := findEntry(text, fresh.key())
		if old, _ := findEntry(was, fresh.key()); !written && !old.equal(fresh) {
			lines = append(lines, indentedLike(text[0], fresh)...)
		}
	}
	return lines
}

// rewriteEntry rewrites one key, and of the entries under it only those that differ.
func rewriteEntry(text, was, now entry) []string {
	under := func(e entry) []entry { return splitEntries(e.lines[e.head+1:]) }
	written := under(text)
	old := under(was)
	fresh := under(now)
	head := text.lines[: text.head+1 : text.head+1]
	switch {
	case written == nil || old == nil || fresh == nil:
	case !strings.HasPrefix(fresh[0].key(), "-"):
		return append(head, rewriteKeys(written, old, fresh)...)
	case len(written) == len(old):
		return append(head, rewriteItems(written, old, fresh)...)
	}
	return replaceEntry(text, now)
}

// rewriteItems rewrites the items of a list that differ, where some were changed, or taken out, or put in.
func rewriteItems(text, was, now []entry) []string {
	var lines []string
	like := text[0]
	for len(was) > 0 || len(now) > 0 {
		same := len(was) > 0 && len(now) > 0 && was[0].equal(now[0])
		switch {
		case same:
			lines = append(lines, text[0].lines...)
		case len(was) > len(now):
			lines = append(lines, replaceEntry(text[0], entry{})...)
			text = text[1:]
			was = was[1:]
			continue
		case len(was) < len(now):
			lines = append(lines, indentedLike(like, now[0])...)
			now = now[1:]
			continue
		default:
			lines = append(lines, rewriteItem(text[0], was[0], now[0])...)
		}
		text = text[1:]
		was = was[1:]
		now = now[1:]
	}
	return lines
}

// rewriteItem rewrites those keys of a list's item that differ. One that is written in braces is replaced.
func rewriteItem(text, was, now entry) []string {
	dash := indentOf(text.lines[text.head])
	_, first, _ := strings.Cut(text.lines[text.head], "- ")
	if !plainKey().MatchString(first) {
		return replaceEntry(text, now)
	}
	lines := rewriteKeys(text.keys(), was.keys(), now.keys())
	head := splitEntries(lines)[0].head
	lines[head] = lines[head][:dash] + "-" + lines[head][dash+1:]
	return lines
}

var plainKey = pattern.Lazy(`^\w+:`)

// keys gives the entries of the mapping that a list's item is.
func (e entry) keys() []entry {
	lines := slices.Clone(e.lines)
	lines[e.head] = strings.Replace(lines[e.head], "-", " ", 1)
	return splitEntries(lines)
}

// replaceEntry gives an entry's comments, and then another in its place.
func replaceEntry(old, fresh entry) []string {
	var lines []string
	for _, comment := range comments(old.lines) {
		lines = append(lines, strings.Repeat(" ", indentOf(old.lines[old.head]))+comment)
	}
	return append(lines, indentedLike(old, fresh)...)
}

func indentedLike(like, fresh entry) []string {
	var lines []string
	for _, line := range fresh.lines {
		lines = append(lines, strings.Repeat(" ", indentOf(like.lines[like.head]))+line[indentOf(fresh.lines[0]):])
	}
	return lines
}

// comments gives the comments in some lines, each on a line of its own.
func comments(lines []string) []string {
	var found []string
	for _, line := range lines {
		var quote byte
		for i := 0; i < len(line); i++ {
			startsWord := i == 0 || strings.IndexByte(" \t[{", line[i-1]) >= 0
			switch c := line[i]; {
			case quote == '"' && c == '\\':
				i++
			case quote != 0 && c == quote:
				quote = 0
			case quote != 0:
			case startsWord && (c == '"' || c == '\''):
				quote = c
			case startsWord && c == '#':
				found = append(found, line[i:])
				i = len(line)
			}
		}
	}
	return found
}
