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

// member is a key of an object with its value. An object keeps its order, and any key that it has twice.
type member struct {
	key   string
	value json.RawMessage
}

// readJSON takes a list of objects, objects one after another, or one object that wraps a list.
func readJSON(data []byte, want Want) (*Table, error) {
	objects, err := objectsIn(data)
	if err != nil {
		return nil, err
	}
	if len(objects) == 1 {
		if objects, err = unwrap(objects[0], want); err != nil {
			return nil, err
		}
	}
	t := &jsonTable{want: want, Table: &Table{}, columns: map[string]int{}, folded: map[string]string{}}
	for i, object := range objects {
		if err := t.record(i+1, object); err != nil {
			return nil, err
		}
	}
	return t.finish()
}

// objectsIn reads objects one after another, in a list or not.
func objectsIn(data []byte) ([][]member, error) {
	var objects [][]member
	d := json.NewDecoder(bytes.NewReader(data))
	notAnObject := func(err error) error {
		line := bytes.Count(data[:d.InputOffset()], []byte("\n")) + 1
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return fmt.Errorf("row %d, near line %d, is not a JSON object: %w", len(objects)+1, line, err)
	}
	inList := false
	for len(objects) <= MaxRows {
		token, err := d.Token()
		switch {
		case errors.Is(err, io.EOF) && !inList:
			return objects, nil
		case err != nil:
			return nil, notAnObject(err)
		case token == json.Delim('[') && !inList, token == json.Delim(']'):
			inList = !inList
			continue
		case token != json.Delim('{'):
			return nil, notAnObject(fmt.Errorf("it starts with %v", token))
		}
		object, err := readMembers(d)
		if errors.Is(err, errKeys) {
			return nil, err
		}
		if err != nil {
			return nil, notAnObject(err)
		}
		objects = append(objects, object)
	}
	return nil, errRows
}

// readMembers reads the rest of an object whose opening brace has been read.
func readMembers(d *json.Decoder) ([]member, error) {
	var object []member
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return nil, err
		}
		m := member{key: fmt.Sprint(key)}
		if err := d.Decode(&m.value); err != nil {
			return nil, err
		}
		object = append(object, m)
		if len(object) > MaxColumns {
			return nil, errKeys
		}
	}
	_, err := d.Token()
	return object, err
}

// unwrap gives the records of an object such as {"invoices": [...]}, or else the object as the one record.
func unwrap(object []member, want Want) ([][]member, error) {
	var lists []member
	for _, m := range object {
		if HasName(want.Columns, m.key) && m.value[0] != '[' {
			return [][]member{object}, nil
		}
		if holdsObjects(m.value) {
			lists = append(lists, m)
		}
	}
	if len(lists) != 1 {
		return [][]member{object}, nil
	}
	return objectsIn(lists[0].value)
}

func holdsObjects(value json.RawMessage) bool {
	return value[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(value[1:]), []byte("{"))
}

// jsonTable makes rows of objects. An object with nested records gives one row for each.
type jsonTable struct {
	*Table
	want Want
	// columns gives each folded key's position, and folded remembers the folding.
	columns map[string]int
	folded  map[string]string
	// has says for each row which cells its object had a key for.
	has [][]bool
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
	lines, err := objectsIn(value)
	if err != nil {
		return nil, fmt.Errorf("row %d, in %q: %w", number, list, err)
	}
	fields := t.want.Lists[list]
	for i := range lines {
		lines[i] = slices.DeleteFunc(lines[i], func(m member) bool { return !t.wants(fields, m.key) })
		for _, field := range fields {
			if !t.hasKey(lines[i], field) {
				return nil, fmt.Errorf("row %d: an item of %q has no key %q", number, list, field)
			}
		}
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
	row := Row{number, make([]Cell, len(t.Header))}
	has := make([]bool, len(t.Header))
	for _, m := range object {
		i := t.columns[t.fold(m.key)]
		c := &row.Cells[i]
		switch first := m.value[0]; {
		case (has[i] || first == '{' || first == '[') && t.wants(t.want.Columns, m.key):
			return t.Errorf(row, i, "the key has more than one value")
		case first == '"':
			if err := json.Unmarshal(m.value, &c.Text); err != nil {
				return t.Errorf(row, i, "%w", err)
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
	t.has = append(t.has, has)
	return t.add(row)
}

// finish refuses an object that lacks a key: a misspelt one must not pass for an empty value.
func (t *jsonTable) finish() (*Table, error) {
	whole, err := newHeader(1, t.Header, t.want.Columns).table(t.want.Columns)
	if err != nil {
		return nil, err
	}
	whole.Nested = t.Nested
	whole.Rows = t.Rows
	for r := range whole.Rows {
		for _, name := range t.want.Columns {
			if i := whole.Index[name]; i >= len(t.has[r]) || !t.has[r][i] {
				return nil, whole.Errorf(whole.Rows[r], i,
					`the object has no such key; write "" or null for an empty value`)
			}
		}
		whole.Rows[r].Cells = append(whole.Rows[r].Cells, make([]Cell, len(whole.Header)-len(whole.Rows[r].Cells))...)
	}
	return whole, nil
}
