package sqlguard

import (
	"errors"
	"regexp"
	"strings"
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

func trimSpace(tokens []token) []token {
	for len(tokens) > 0 && tokens[len(tokens)-1].kind == space {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

func startsWith(tokens []token, phrase string) bool {
	for want := range strings.FieldsSeq(phrase) {
		if len(tokens) == 0 || tokens[0].kind != word || !strings.EqualFold(tokens[0].text, want) {
			return false
		}
		tokens = tokens[1:]
	}
	return true
}
