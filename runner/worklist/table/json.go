package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// readJSON takes a list of objects, objects one after another, or one object that wraps a list.
func readJSON(text *textFile, want Want) (*Table, error) {
	t := &jsonTable{want: want, Table: &Table{}, columns: map[string]int{}, folded: map[string]string{}}
	start, length := findWrapped(text, want)
	content := text.open()
	if _, err := io.CopyN(io.Discard, content, start); err != nil {
		return nil, err
	}
	err := eachObject(io.LimitReader(content, length), t.record)
	if malformed, ok := errors.AsType[*objectError](err); ok {
		line := text.lineAt(start + malformed.offset)
		return nil, fmt.Errorf(
			"row %d, near line %d, is not a JSON object: %w",
			malformed.number,
			line,
			malformed.cause,
		)
	}
	if err != nil {
		return nil, err
	}
	return t.finish()
}

// jsonTable makes rows of objects. An object with nested records gives one row for each.
type jsonTable struct {
	*Table
	want Want
	// columns gives each folded key's position, and folded remembers the folding.
	columns map[string]int
	folded  map[string]string
	// lacking is the first row with no key for a wanted column, and lacked that column.
	lacking int
	lacked  string
}

func (t *jsonTable) fold(key string) string {
	if _, known := t.folded[key]; !known {
		t.folded[key] = Fold(key)
	}
	return t.folded[key]
}

func (t *jsonTable) wants(columns []string, key string) bool {
	return slices.ContainsFunc(columns, func(c string) bool { return t.fold(c) == t.fold(key) })
}

func (t *jsonTable) hasKey(object []member, key string) bool {
	return slices.ContainsFunc(object, func(m member) bool { return t.fold(m.key) == t.fold(key) })
}

// record adds an object's rows: one for each line that it nests, or else one.
func (t *jsonTable) record(number int, object []member) error {
	var lines [][]member
	var lineFields []string
	for _, list := range slices.Sorted(maps.Keys(t.want.Lists)) {
		at := slices.IndexFunc(object, func(m member) bool {
			return t.fold(m.key) == t.fold(list) && m.value[0] == '['
		})
		if at < 0 {
			continue
		}
		nested, err := t.lines(number, list, object[at].value)
		if err != nil {
			return err
		}
		t.Nested = true
		lines = append(lines, nested...)
		lineFields = append(lineFields, t.want.Lists[list]...)
		object = slices.Delete(object, at, at+1)
	}
	object = slices.DeleteFunc(object, func(m member) bool { return t.wants(lineFields, m.key) })
	if len(lines) == 0 {
		lines = [][]member{nil}
	}
	for _, line := range lines {
		for _, field := range lineFields {
			if !t.hasKey(line, field) {
				line = append(line, member{field, json.RawMessage("null")})
			}
		}
		if err := t.row(number, slices.Concat(object, line)); err != nil {
			return err
		}
	}
	return nil
}

// lines reads the objects that a record nests under a list's name, each with that list's fields alone.
func (t *jsonTable) lines(number int, list string, value json.RawMessage) ([][]member, error) {
	var lines [][]member
	fields := t.want.Lists[list]
	err := eachObject(bytes.NewReader(value), func(_ int, line []member) error {
		for _, field := range fields {
			if !t.hasKey(line, field) {
				return fmt.Errorf("an item has no key %q", field)
			}
		}
		lines = append(lines, slices.DeleteFunc(line, func(m member) bool { return !t.wants(fields, m.key) }))
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("row %d, in %q: %w", number, list, err)
	}
	return lines, nil
}

func (t *jsonTable) row(number int, object []member) error {
	for _, m := range object {
		if _, known := t.columns[t.fold(m.key)]; !known {
			t.columns[t.fold(m.key)] = len(t.Header)
			t.Header = append(t.Header, m.key)
		}
	}
	if len(t.Header) > MaxColumns {
		return errKeys
	}
	cells := make([]Cell, len(t.Header))
	has := make([]bool, len(t.Header))
	for _, m := range object {
		i := t.columns[t.fold(m.key)]
		c := &cells[i]
		switch first := m.value[0]; {
		case (has[i] || first == '{' || first == '[') && t.wants(t.want.Columns, m.key):
			return t.errorAt(number, i, errors.New("the key has more than one value"))
		case first == '"':
			if err := json.Unmarshal(m.value, &c.Text); err != nil {
				return t.errorAt(number, i, err)
			}
			c.Text = strings.TrimSpace(c.Text)
		case first == '-' || '0' <= first && first <= '9':
			c.Text = string(m.value)
			c.Exact = c.Text
		case first != 'n':
			c.Text = string(m.value)
		}
		has[i] = true
	}
	for _, name := range t.want.Columns {
		if i, known := t.columns[t.fold(name)]; t.lacking == 0 && (!known || !has[i]) {
			t.lacking = number
			t.lacked = name
		}
	}
	return t.add(number, false, cells)
}

// finish refuses an object that lacks a key: a misspelt one must not pass for an empty value.
func (t *jsonTable) finish() (*Table, error) {
	headed, err := newHeader(1, t.Header, t.want.Columns).table(t.want.Columns)
	if err != nil {
		return nil, err
	}
	t.Header = headed.Header
	t.Index = headed.Index
	if t.lacking > 0 {
		const text = `the object has no such key; write "" or null for an empty value`
		return nil, t.errorAt(t.lacking, t.Index[t.lacked], errors.New(text))
	}
	return t.Table, nil
}
