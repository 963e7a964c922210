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
	s := &shaper{want: want, Table: &Table{}, columns: map[string]int{}, folded: map[string]string{}}
	for i, object := range objects {
		if err := s.record(i+1, object); err != nil {
			return nil, err
		}
	}
	return s.finish()
}

func objectsIn(data []byte) (objects [][]member, err error) {
	d := json.NewDecoder(bytes.NewReader(data))
	fail := func(err error) ([][]member, error) {
		line := bytes.Count(data[:d.InputOffset()], []byte("\n")) + 1
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, fmt.Errorf("row %d, near line %d, is not a JSON object: %w", len(objects)+1, line, err)
	}
	for inList := false; ; {
		switch token, err := d.Token(); {
		case errors.Is(err, io.EOF) && !inList:
			return objects, nil
		case err != nil:
			return fail(err)
		case token == json.Delim('[') && !inList, token == json.Delim(']'):
			inList = !inList
			continue
		case token != json.Delim('{'):
			return fail(fmt.Errorf("it starts with %v", token))
		}
		var object []member
		for d.More() {
			key, err := d.Token()
			m := member{key: fmt.Sprint(key)}
			if err == nil {
				err = d.Decode(&m.value)
			}
			if err != nil {
				return fail(err)
			}
			object = append(object, m)
			if len(object) > MaxColumns {
				return nil, errKeys
			}
		}
		if _, err := d.Token(); err != nil {
			return fail(err)
		}
		objects = append(objects, object)
		if len(objects) > MaxRows {
			return nil, errRows
		}
	}
}

// unwrap gives the records of an object such as {"invoices": [...]}, or else the object as the one record.
func unwrap(object []member, want Want) ([][]member, error) {
	var lists []member
	for _, m := range object {
		if slices.ContainsFunc(want.Columns, func(c string) bool { return Fold(c) == Fold(m.key) }) &&
			m.value[0] != '[' {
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

// shaper makes rows of objects. An object with nested records gives one row for each.
type shaper struct {
	*Table
	want Want
	// columns gives each folded key's position, and folded remembers the folding.
	columns map[string]int
	folded  map[string]string
	// has says for each row which cells its object had a key for.
	has [][]bool
}

func (s *shaper) fold(key string) string {
	if _, known := s.folded[key]; !known {
		s.folded[key] = Fold(key)
	}
	return s.folded[key]
}

func (s *shaper) wants(columns []string, key string) bool {
	return slices.ContainsFunc(columns, func(c string) bool { return s.fold(c) == s.fold(key) })
}

func (s *shaper) record(number int, object []member) error {
	var lines [][]member
	var nested []string
	for _, list := range slices.Sorted(maps.Keys(s.want.Lists)) {
		at := slices.IndexFunc(
			object,
			func(m member) bool { return s.fold(m.key) == s.fold(list) && m.value[0] == '[' },
		)
		if at < 0 {
			continue
		}
		items, err := objectsIn(object[at].value)
		if err != nil {
			return fmt.Errorf("row %d, in %q: %w", number, list, err)
		}
		for _, item := range items {
			line := slices.DeleteFunc(item, func(m member) bool { return !s.wants(s.want.Lists[list], m.key) })
			for _, field := range s.want.Lists[list] {
				if !slices.ContainsFunc(line, func(m member) bool { return s.fold(m.key) == s.fold(field) }) {
					return fmt.Errorf("row %d: an item of %q has no key %q", number, list, field)
				}
			}
			lines = append(lines, line)
		}
		s.Nested = true
		nested = append(nested, s.want.Lists[list]...)
		object = slices.Delete(object, at, at+1)
	}
	object = slices.DeleteFunc(object, func(m member) bool { return s.wants(nested, m.key) })
	if len(lines) == 0 {
		lines = [][]member{nil}
	}
	for _, line := range lines {
		for _, field := range nested {
			if !slices.ContainsFunc(line, func(m member) bool { return s.fold(m.key) == s.fold(field) }) {
				line = append(line, member{field, json.RawMessage("null")})
			}
		}
		if err := s.row(number, slices.Concat(object, line)); err != nil {
			return err
		}
	}
	return nil
}

func (s *shaper) row(number int, object []member) error {
	for _, m := range object {
		if _, known := s.columns[s.fold(m.key)]; !known {
			s.columns[s.fold(m.key)], s.Header = len(s.Header), append(s.Header, m.key)
		}
	}
	if len(s.Header) > MaxColumns {
		return errKeys
	}
	row := Row{number, make([]Cell, len(s.Header))}
	has := make([]bool, len(s.Header))
	for _, m := range object {
		i := s.columns[s.fold(m.key)]
		c := &row.Cells[i]
		switch first := m.value[0]; {
		case (has[i] || first == '{' || first == '[') && s.wants(s.want.Columns, m.key):
			return s.Errorf(row, i, "the key has more than one value")
		case first == '"':
			if err := json.Unmarshal(m.value, &c.Text); err != nil {
				return s.Errorf(row, i, "%w", err)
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
	s.has = append(s.has, has)
	return s.add(row)
}

// finish refuses an object that lacks a key: a misspelt one must not pass for an empty value.
func (s *shaper) finish() (*Table, error) {
	t, err := newHeader(1, s.Header, s.want.Columns).table(s.want.Columns)
	if err != nil {
		return nil, err
	}
	t.Nested = s.Nested
	t.Rows = s.Rows
	for r := range t.Rows {
		for _, name := range s.want.Columns {
			if i := t.Index[name]; i >= len(s.has[r]) || !s.has[r][i] {
				return nil, t.Errorf(t.Rows[r], i, `the object has no such key; write "" or null for an empty value`)
			}
		}
		t.Rows[r].Cells = append(t.Rows[r].Cells, make([]Cell, len(t.Header)-len(t.Rows[r].Cells))...)
	}
	return t, nil
}
