package sqlguard

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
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

type kind int

const (
	space kind = iota // or a comment
	word
	quoted
	number
	placeholder
	symbol
)

type token struct {
	kind kind
	text string
}

// name is what the token would name, in lower case and without quotes.
func (t token) name() string {
	if t.kind == quoted {
		return strings.ToLower(t.text[1 : len(t.text)-1])
	}
	return strings.ToLower(t.text)
}

const placeholderPattern = `%\(([^()%'"\s]+)\)s`

var patterns = []struct {
	kind    kind
	pattern *regexp.Regexp
}{
	{space, regexp.MustCompile(`^[ \t\r\n\f]+`)},
	{number, regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)},
	{word, regexp.MustCompile(`^[A-Za-z_[:^ascii:]][\w[:^ascii:]]*`)},
	{placeholder, regexp.MustCompile(`^` + placeholderPattern)},
	{symbol, regexp.MustCompile(`^(%%|[[:punct:]])`)},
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

func blockComment(text string) (token, error) {
	body, _, closed := strings.Cut(text[2:], "*/")
	switch {
	case !closed:
		return token{}, errors.New("has an unterminated comment")
	case strings.HasPrefix(body, "!"), strings.HasPrefix(strings.ToUpper(body), "M!"), strings.HasPrefix(body, "+"):
		return token{}, errors.New("has an executable comment")
	case strings.Contains(body+"*", "/*"): // databases disagree on where it ends
		return token{}, errors.New("has a comment inside a comment")
	}
	return token{space, text[:len(body)+4]}, nil
}

func literal(text string) (token, error) {
	closer := text[0]
	if closer == '[' {
		closer = ']'
	}
	for i := 1; i < len(text); i++ {
		if text[i] != closer {
			continue
		}
		if doubled := closer != ']' && i+1 < len(text) && text[i+1] == closer; !doubled {
			return token{quoted, text[:i+1]}, nil
		}
		i++
	}
	return token{}, errors.New("has an unterminated literal or quoted name")
}
