package sqlguard

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxLength is the longest query, in bytes.
const MaxLength = 64 << 10

// Query is an admitted query.
type Query struct {
	// SQL has the database's own parameter markers, and no comment or final semicolon.
	SQL string
	// Params names the value for each marker, in order. A name may repeat.
	Params []string
}

// Check admits a query whose database is not known yet: some syntax must admit it.
func Check(text string, hasArgs bool) (Query, error) {
	query, refusal := PostgreSQL.Parse(text, hasArgs)
	if refusal == nil {
		return query, nil
	}
	// Only these quotes make a query that PostgreSQL's syntax misreads.
	for _, s := range []Syntax{MySQL, SQLite} {
		if query, err := s.Parse(text, hasArgs); err == nil && strings.ContainsAny(text, "`[") {
			return query, nil
		}
	}
	return Query{}, refusal
}

// Parse admits a query or says why not. In a query with arguments or
// placeholders, %% stands for one percent sign.
func (s Syntax) Parse(text string, hasArgs bool) (Query, error) {
	query, err := s.parse(text, hasArgs)
	if err != nil {
		return Query{}, fmt.Errorf("the query %w", err)
	}
	return query, nil
}

func (s Syntax) parse(text string, hasArgs bool) (Query, error) {
	switch {
	case len(text) > MaxLength:
		return Query{}, fmt.Errorf("is longer than %d KiB", MaxLength>>10)
	case strings.Contains(text, `\`):
		return Query{}, errors.New(
			"has a backslash, which databases read in different ways; pass such text as a parameter",
		)
	case strings.Contains(text, "\x00") || !utf8.ValidString(text):
		return Query{}, errors.New("is not UTF-8 text")
	}
	tokens, err := s.split(text)
	if err != nil {
		return Query{}, err
	}
	tokens = trimSpace(tokens)
	if n := len(tokens); n > 0 && tokens[n-1].text == ";" {
		tokens = trimSpace(tokens[:n-1])
	}
	if err := s.admit(
		slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.kind == space }),
	); err != nil {
		return Query{}, err
	}
	return s.render(tokens, hasArgs || slices.ContainsFunc(tokens, func(t token) bool { return t.kind == placeholder }))
}

func trimSpace(tokens []token) []token {
	for len(tokens) > 0 && tokens[len(tokens)-1].kind == space {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

var anyPlaceholder = regexp.MustCompile(placeholderPattern)

func (s Syntax) render(tokens []token, hasParams bool) (Query, error) {
	var sql strings.Builder
	var params []string
	for _, t := range tokens {
		switch {
		case t.kind == space:
			sql.WriteByte(' ')
		case t.kind == placeholder:
			params = append(params, t.text[len("%("):len(t.text)-len(")s")])
			sql.WriteString(s.marker(len(params)))
		case !hasParams:
			sql.WriteString(t.text)
		case anyPlaceholder.MatchString(strings.ReplaceAll(t.text, "%%", " ")):
			return Query{}, errors.New("has a placeholder inside quotes; write %(name)s with none")
		default:
			sql.WriteString(strings.ReplaceAll(t.text, "%%", "%"))
		}
	}
	return Query{sql.String(), params}, nil
}

// marker has spaces around it so that it never joins a neighbouring token.
func (s Syntax) marker(n int) string {
	if s == PostgreSQL {
		return fmt.Sprintf(" $%d ", n)
	}
	return " ? "
}
