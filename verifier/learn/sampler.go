package learn

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/verifier/source"
)

// The bounds of a capture's history.
const (
	// sampleRows are read of a table that changed or is plainly referred to, and glanceRows of any other.
	sampleRows = 400
	glanceRows = 100
	// testedValues is how many of a column's earlier values are tried as keys of a table.
	testedValues = 24
	// mostSought bounds the values that are looked up in one column of one table.
	mostSought = 250
	// longestKey is the length of the longest value that is taken for a key.
	longestKey = 64
	// samplingTime ends the search, which takes the likeliest tables first. It is reached only on a slow server.
	samplingTime = 8 * time.Second
)

// sampler fills in a capture's history at the end of a demonstration. A table that cannot be read has none, and
// learning is then stricter.
type sampler struct {
	probe    probe
	catalog  *source.Catalog
	scope    source.Scope
	capture  *Capture
	texts    []string
	deadline time.Time
	// read has what has been read of each table, of which the capture keeps only what bears on the changes.
	read map[string]*Sample
	// limits has the number of rows that each table was asked for.
	limits map[string]int
}

// cellValues are the values in one column of the rows that links are sought from.
type cellValues struct {
	table  *source.Table
	column string
	values []source.Value
}

func (s *sampler) run(ctx context.Context) {
	changed := map[string][]source.Row{}
	for _, c := range s.capture.changes() {
		if len(changed[c.Table]) < mostGathered {
			changed[c.Table] = append(changed[c.Table], c.Row())
		}
	}
	for _, table := range slices.Sorted(maps.Keys(changed)) {
		s.keepSample(ctx, s.catalog.Table(table))
	}
	if s.probe.dialect.IsSQL() || s.probe.dialect == source.Files {
		linked := s.findLinks(ctx, s.keyLikeCells(changed), similarNames)
		for table, rows := range s.findLinks(ctx, s.keyLikeCells(changed), unrelatedNames) {
			linked[table] = append(linked[table], rows...)
		}
		maps.DeleteFunc(linked, func(table string, _ []source.Row) bool { return changed[table] != nil })
		s.findLinks(ctx, s.keyLikeCells(linked), sameNames)
		s.findTexts(ctx)
		s.findTypedKeys(ctx, s.keyLikeCells(changed))
	}
	for _, table := range s.tables() {
		for _, fk := range table.ForeignKeys {
			if changed[fk.Table] != nil && !slices.Contains(s.capture.Referring[fk.Table], table.Name) {
				s.capture.Referring[fk.Table] = append(s.capture.Referring[fk.Table], table.Name)
			}
		}
	}
	s.rewind()
}

func (s *sampler) tables() []*source.Table {
	var all []*source.Table
	for _, name := range slices.Sorted(maps.Keys(s.catalog.Tables)) {
		if s.scope.Covers(name) {
			all = append(all, s.catalog.Tables[name])
		}
	}
	return all
}

func (s *sampler) inTime() bool { return time.Now().Before(s.deadline) }

// sample reads a table's newest rows, unless as many have been read.
func (s *sampler) sample(ctx context.Context, t *source.Table, limit int) *Sample {
	if s.read[t.Name] == nil {
		s.read[t.Name] = &Sample{}
	}
	sample := s.read[t.Name]
	if s.limits[t.Name] >= limit || sample.Whole || !s.inTime() {
		return sample
	}
	s.limits[t.Name] = limit
	if rows, err := s.probe.newest(ctx, t, limit); err == nil {
		sample.Rows = rows
		sample.Whole = len(rows) < limit
	}
	return sample
}

// kept gives the capture's part of a table.
func (s *sampler) kept(t *source.Table) *Sample {
	if s.capture.Tables[t.Name] == nil {
		s.capture.Tables[t.Name] = t
	}
	if s.capture.History[t.Name] == nil {
		s.capture.History[t.Name] = &Sample{}
	}
	return s.capture.History[t.Name]
}

func (s *sampler) keepSample(ctx context.Context, t *source.Table) {
	sample := s.sample(ctx, t, sampleRows)
	kept := s.kept(t)
	kept.Rows = sample.Rows
	kept.Whole = sample.Whole
}

func (s *sampler) keepRows(t *source.Table, rows []source.Row) {
	if len(rows) > 0 {
		s.kept(t).Found = append(s.kept(t).Found, rows...)
	}
}

var integer = regexp.MustCompile(`^-?\d{1,18}$`)

func mayBeKey(v source.Value) bool {
	if v.Kind == source.Number {
		return integer.MatchString(v.Text)
	}
	return (v.Kind == source.Text || v.Kind == source.Bytes) && v.Text != "" && len(v.Text) <= longestKey
}

// distinctKeys lists at most limit of the values in a column that may be keys.
func distinctKeys(rows []source.Row, column string, limit int) []source.Value {
	var values []source.Value
	for _, row := range rows {
		if v := row[column]; len(values) < limit && mayBeKey(v) && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

func (s *sampler) keyLikeCells(rows map[string][]source.Row) []cellValues {
	var cells []cellValues
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		table := s.catalog.Table(name)
		for _, column := range table.Columns {
			ownKey := column.Generated && !inForeignKey(table, column.Name)
			values := distinctKeys(rows[name], column.Name, testedValues)
			if len(values) > 0 && !ownKey && !source.Confidential(name, column.Name) {
				cells = append(cells, cellValues{table, column.Name, values})
			}
		}
	}
	return cells
}

// keysOf lists the columns by which a table's rows may be referred to, and says whether each has an index. The
// parts of a longer key are there since lists of codes often share a table.
func keysOf(t *source.Table) map[string]bool {
	keys := map[string]bool{}
	if len(t.Key) == 0 && len(t.Columns) > 0 {
		keys[t.Columns[0].Name] = false
	}
	for _, key := range append([][]string{t.Key}, t.Unique...) {
		for _, column := range key {
			if described, _ := t.Column(column); len(key) == 1 || described.Kind == source.Text {
				keys[column] = keys[column] || len(key) == 1
			}
		}
	}
	return keys
}

// findLinks tries some cells as references to each key whose name suits them at least so well, and gives the rows
// that they plainly refer to.
func (s *sampler) findLinks(ctx context.Context, cells []cellValues, least affinity) map[string][]source.Row {
	linked := map[string][]source.Row{}
	for _, to := range s.tables() {
		for _, key := range slices.Sorted(maps.Keys(keysOf(to))) {
			suited := filter(cells, func(c cellValues) bool { return s.mayTry(c, to, key, least) })
			var sought []source.Value
			for _, c := range suited {
				sought = append(sought, c.values...)
			}
			found := s.lookUp(ctx, to, key, sought)
			for _, c := range suited {
				if rows := holding(found, key, c.values); s.tryLink(ctx, c, to, key, rows) {
					linked[to.Name] = append(linked[to.Name], rows...)
				}
			}
		}
	}
	return linked
}

// findTypedKeys keeps the rows that some cells name by their table and their key.
func (s *sampler) findTypedKeys(ctx context.Context, cells []cellValues) {
	for _, c := range cells {
		for _, v := range c.values {
			if to, key := typedKeyIn(v, s.tables()); to != nil {
				s.keepRows(to, s.lookUp(ctx, to, to.Key[0], []source.Value{key}))
			}
		}
	}
}

func (s *sampler) mayTry(c cellValues, to *source.Table, key string, least affinity) bool {
	tried := func(l Link) bool {
		return l.Table == c.table.Name && l.Column == c.column && l.To == to.Name && l.Key == key
	}
	if c.table.Name == to.Name && c.column == key || slices.ContainsFunc(s.capture.Links, tried) {
		return false
	}
	a := affinityOf(c.table, c.column, to, key)
	return a >= least && (a == declaredKey || !inForeignKey(c.table, c.column))
}

// tryLink notes a link whose rows were found, if anything speaks for it, and reports whether much does.
func (s *sampler) tryLink(ctx context.Context, c cellValues, to *source.Table, key string, rows []source.Row) bool {
	if len(rows) == 0 {
		return false
	}
	named := affinityOf(c.table, c.column, to, key) > unrelatedNames
	shown := slices.ContainsFunc(rows, s.wasShown)
	telling := slices.ContainsFunc(c.values, func(v source.Value) bool { return len(v.Text) > longestCommonValue })
	if !named && !shown && (len(s.texts) > 0 && (!telling || c.values[0].Kind == source.Number)) {
		return false
	}
	history := s.capture.history(c.table.Name)
	earlier := distinctKeys(history, c.column, testedValues)
	earlier = slices.DeleteFunc(earlier, func(v source.Value) bool { return slices.Contains(c.values, v) })
	others := s.lookUp(ctx, to, key, earlier)
	link := Link{Table: c.table.Name, Column: c.column, To: to.Name, Key: key}
	link.Hits = len(distinctKeys(others, key, testedValues))
	link.Misses = max(len(earlier)-link.Hits, 0)
	s.capture.Links = append(s.capture.Links, link)
	s.keepRows(to, rows)
	if named || shown {
		s.keepSample(ctx, to)
		s.keepRows(to, s.lookUp(ctx, to, key, distinctKeys(history, c.column, mostSought)))
	}
	return named || shown
}

// wasShown reports whether a row holds a text of the demonstration, or some words of one.
func (s *sampler) wasShown(row source.Row) bool {
	for _, v := range row {
		part := func(text string) bool {
			return text == v.Text || len(v.Text) > longestCommonValue && strings.Contains(text, v.Text)
		}
		if v.Kind == source.Text && v.Text != "" && slices.ContainsFunc(s.texts, part) {
			return true
		}
	}
	return false
}

// holding picks the rows that have one of some values in a column.
func holding(rows []source.Row, column string, values []source.Value) []source.Row {
	wanted := map[string]bool{}
	for _, v := range values {
		wanted[v.Text] = true
	}
	return filter(rows, func(row source.Row) bool { return !row[column].IsNull() && wanted[row[column].Text] })
}

// lookUp finds the rows with some values under a key: in a small table's sample, or else by its index.
func (s *sampler) lookUp(ctx context.Context, t *source.Table, key string, values []source.Value) []source.Row {
	values = comparableWith(t, key, values)
	if len(values) == 0 {
		return nil
	}
	if !keysOf(t)[key] {
		return holding(s.sample(ctx, t, sampleRows).Rows, key, values)
	}
	if sample := s.read[t.Name]; sample != nil && sample.Whole || !s.inTime() {
		return holding(s.sample(ctx, t, 0).Rows, key, values)
	}
	rows, err := s.probe.keyed(ctx, t, key, values)
	if err != nil { // The key is a UUID, and cannot be compared with other text.
		isUUID := func(v source.Value) bool { return uuid.MatchString(v.Text) }
		rows, _ = s.probe.keyed(ctx, t, key, filter(values, isUUID))
	}
	return holding(rows, key, values)
}

// comparableWith gives, each once, those of some values that a column can hold.
func comparableWith(t *source.Table, name string, values []source.Value) []source.Value {
	column, _ := t.Column(name)
	values = filter(values, func(v source.Value) bool {
		return column.Kind == source.Null || column.Kind == v.Kind ||
			column.Kind == source.Number && integer.MatchString(v.Text) && v.Kind == source.Text
	})
	slices.SortFunc(values, func(a, b source.Value) int { return cmp.Compare(a.Text, b.Text) })
	values = slices.Compact(values)
	return values[:min(len(values), mostSought)]
}

// holdersKept is how many rows of a table are kept for holding one text.
const holdersKept = 3

// findTexts keeps the rows that hold the demonstration's texts, of each table's newest and under its unique columns.
func (s *sampler) findTexts(ctx context.Context) {
	if len(s.texts) == 0 {
		return
	}
	var values []source.Value
	for _, text := range s.texts {
		values = append(values, source.Value{Kind: source.Text, Text: text})
	}
	everywhere := len(s.scope.Skip) == 0
	for _, t := range s.tables() {
		sample := s.sample(ctx, t, glanceRows)
		everywhere = everywhere && sample.Whole
		rows := slices.Clone(sample.Rows)
		for _, key := range slices.Sorted(maps.Keys(keysOf(t))) {
			if column, _ := t.Column(key); !sample.Whole && column.Kind != source.Number && keysOf(t)[key] {
				rows = append(rows, s.lookUp(ctx, t, key, values)...)
			}
		}
		s.keepRows(t, s.holdersAmong(rows))
	}
	if everywhere {
		s.capture.Sought = s.texts
	}
}

func (s *sampler) holdersAmong(rows []source.Row) []source.Row {
	room := map[string]int{}
	for _, text := range s.texts {
		room[text] = holdersKept
	}
	return filter(rows, func(row source.Row) bool {
		holds := false
		for _, v := range row {
			if text := strings.TrimSpace(v.Text); v.Kind == source.Text && room[text] > 0 {
				room[text]--
				holds = true
			}
		}
		return holds
	})
}

// rewind takes the demonstration's changes back out of the history, and keeps each row once.
func (s *sampler) rewind() {
	changes := s.capture.changes()
	slices.Reverse(changes)
	for name, sample := range s.capture.History {
		table := s.catalog.Table(name)
		seen := map[string]bool{}
		isNew := func(row source.Row) bool {
			key := row.Key(table.Key)
			defer func() { seen[key] = true }()
			return !seen[key]
		}
		sample.Rows = slices.Clone(sample.Rows)
		for _, row := range sample.Rows {
			isNew(row)
		}
		sample.Found = filter(sample.Found, isNew)
		own := filter(changes, func(c source.Change) bool { return c.Table == name })
		for _, c := range own[:min(len(own), mostRewound)] {
			sample.undo(table, c)
		}
		if len(own) > mostRewound {
			*sample = Sample{}
		}
	}
}

// mostRewound is the most changes of one table that leave it a history.
const mostRewound = 5000
