package sqlguard

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Syntax is one database's way of splitting a statement into tokens.
type Syntax struct {
	quotes   string // characters that open a literal or a quoted name
	markers  string // characters that start the database's own parameters and variables
	lineEnds string // characters that end a line comment
}

// The syntaxes.
var (
	PostgreSQL = Syntax{quotes: `'"`, markers: "$", lineEnds: "\r\n"}
	MySQL      = Syntax{quotes: "'\"`", markers: "$?@:", lineEnds: "\n"}
	SQLite     = Syntax{quotes: "'\"`[", markers: "$?@:#", lineEnds: "\n"}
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
		return Query{}, errBackslash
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
	unspaced := slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.kind == space })
	if err := s.admit(unspaced); err != nil {
		return Query{}, err
	}
	hasPlaceholder := slices.ContainsFunc(tokens, func(t token) bool { return t.kind == placeholder })
	return s.render(tokens, hasArgs || hasPlaceholder)
}

var errBackslash = errors.New("has a backslash, which databases read in different ways; pass such text as a parameter")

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

// admit judges a statement's tokens, less spaces, comments and a final semicolon.
func (s Syntax) admit(tokens []token) error {
	if !startsWith(tokens, "select") && !startsWith(tokens, "with") {
		return errors.New("does not start with SELECT or WITH")
	}
	for i := 1; i < len(tokens); i++ {
		t, rest := tokens[i], tokens[i:]
		called := len(rest) > 1 && rest[1].text == "("
		for _, phrase := range barredPhrases {
			if startsWith(rest, phrase.words) {
				return fmt.Errorf("%s (%s)", phrase.fault, strings.ToUpper(phrase.words))
			}
		}
		switch name := t.name(); {
		case t.text == ";":
			return errors.New("has a second statement")
		case t.kind == word && slices.Contains(writes, name) && (!called || !slices.Contains(alsoFunctions, name)):
			return fmt.Errorf("has %s, and may only read; quote the word if it is a name", strings.ToUpper(name))
		case barred(name) && (called || s.callsAsField(tokens[:i], name)):
			return fmt.Errorf("calls %s", name)
		case s == PostgreSQL && name == "u" && len(rest) > 2 && rest[1].text == "&" && rest[2].kind == quoted:
			return errors.New("has a Unicode escape (U&); write the characters themselves")
		}
	}
	return nil
}

// callsAsField notices PostgreSQL's second way to call a function, (9).pg_sleep.
// After a table's name, the likely column names sleep, eval and lo_* are let through.
func (s Syntax) callsAsField(before []token, name string) bool {
	n := len(before)
	if s != PostgreSQL || n < 2 || before[n-1].text != "." {
		return false
	}
	likelyColumn := name == "sleep" || name == "eval" || name == "benchmark" || strings.HasPrefix(name, "lo_")
	return before[n-2].text == ")" || !likelyColumn
}

func (s Syntax) split(text string) ([]token, error) {
	var tokens []token
	for text != "" {
		t, err := s.next(text)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
		text = text[len(t.text):]
	}
	return tokens, nil
}

func (s Syntax) next(text string) (token, error) {
	switch {
	case s.opensLineComment(text):
		if end := strings.IndexAny(text, s.lineEnds); end >= 0 {
			text = text[:end]
		}
		return token{space, text}, nil
	case strings.HasPrefix(text, "/*"):
		return blockComment(text)
	case strings.IndexByte(s.quotes, text[0]) >= 0:
		return literal(text)
	case text[0] == '$':
		return token{}, errors.New(
			"has a dollar quote or a $ parameter; write text in single quotes and parameters as %(name)s",
		)
	case strings.IndexByte(s.markers, text[0]) >= 0:
		return token{}, fmt.Errorf("has a %c outside quotes; write parameters as %%(name)s", text[0])
	}
	for _, p := range patterns {
		if match := p.pattern.FindString(text); match != "" {
			return token{p.kind, match}, nil
		}
	}
	return token{}, fmt.Errorf("has the control character %q", text[0])
}

func (s Syntax) opensLineComment(text string) bool {
	rest, dashes := strings.CutPrefix(text, "--")
	if s == MySQL { // where 1--1 is arithmetic
		return text[0] == '#' || dashes && (rest == "" || rest[0] <= ' ')
	}
	return dashes
}
