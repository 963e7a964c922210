package bundles

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/pattern"
)

// ParamType says how a parameter's values are checked, typed and compared.
type ParamType string

// The types of parameter.
const (
	Text    ParamType = "text"
	Number  ParamType = "number"
	Date    ParamType = "date"
	Choice  ParamType = "choice"
	Boolean ParamType = "boolean"
	Secret  ParamType = "secret"
	// List holds items, each with a value for the parameters that name it as their list.
	List ParamType = "list"
)

// ParamTypes lists every type of parameter.
var ParamTypes = []ParamType{Text, Number, Date, Choice, Boolean, Secret, List}

// MaxValue is the longest value in characters, several times a long clinical note.
const MaxValue = 20_000

// Param declares one input of a flow.
type Param struct {
	Type ParamType `yaml:"type" json:"type,omitempty"`
	// List makes the parameter a field of that list's items.
	List string `yaml:"list" json:"list,omitempty"`
	// Format is how the application writes the value: DD/MM/YYYY and the like for a date, and "0,0"
	// for a number with a decimal comma. The defaults are YYYY-MM-DD and a decimal point.
	Format string `yaml:"format" json:"format,omitempty"`
	// Multiline lets text hold line breaks.
	Multiline bool `yaml:"multiline" json:"multiline,omitempty"`
	// Choices, when listed, are the only values that a choice takes.
	Choices []string `yaml:"choices" json:"choices,omitempty"`
	// Env is the environment variable that holds a secret. The default is given by EnvName.
	Env string `yaml:"env" json:"env,omitempty"`
}

// EnvName is the environment variable for the secret with this name.
func (p Param) EnvName(name string) string {
	if p.Env != "" {
		return p.Env
	}
	return "REPRISE_SECRET_" + strings.ToUpper(name)
}

var decimal = pattern.Lazy(`^-?\d+(\.\d+)?$`)

// Parse checks a value and gives its standard form: a date as YYYY-MM-DD, a number with a decimal
// point, a boolean as true or false. It takes that form or the application's. Any type but a boolean
// may be empty.
func (p Param) Parse(given string) (string, error) {
	if err := typeable(given, p.Multiline); err != nil {
		return "", err
	}
	trimmed := strings.TrimSpace(given)
	switch {
	case p.Type == Boolean:
		return ParseBoolean(trimmed)
	case p.Type == Text || p.Type == Secret:
		return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(given), nil
	case trimmed == "":
		return "", nil
	case p.Type == Number:
		if n := strings.Replace(trimmed, p.decimalMark(), ".", 1); decimal().MatchString(n) {
			return n, nil
		}
		return "", fmt.Errorf("%q is not a number; write it like 1234.5", given)
	case p.Type == Date:
		return p.parseDate(trimmed)
	}
	for _, choice := range p.Choices {
		if strings.EqualFold(choice, trimmed) {
			return choice, nil
		}
	}
	if len(p.Choices) > 0 {
		return "", fmt.Errorf("%q is not one of %q", given, p.Choices)
	}
	return trimmed, nil
}

func (p Param) parseDate(given string) (string, error) {
	date, ok := ReadDate(given, isoFormat, p.Format)
	if !ok {
		return "", fmt.Errorf("%q is not a date; write it as YYYY-MM-DD", given)
	}
	iso := date.Format(time.DateOnly)
	if back, _ := ReadDate(p.write(iso), p.Format, isoFormat); !back.Equal(date) {
		return "", fmt.Errorf("the format %s would lose the century of %s; use YYYY in flow.yaml", p.Format, iso)
	}
	return iso, nil
}

// ParseBoolean gives "true" or "false" for the usual ways to write them.
func ParseBoolean(given string) (string, error) {
	switch strings.ToLower(given) {
	case "true", "yes", "y", "on", "1":
		return "true", nil
	case "false", "no", "n", "off", "0":
		return "false", nil
	}
	return "", fmt.Errorf("%q is neither yes nor no", given)
}

// typeable refuses text that a keyboard cannot put into a field without doing something else.
func typeable(text string, multiline bool) error {
	if !utf8.ValidString(text) {
		return errors.New("it is not valid UTF-8 text")
	}
	if utf8.RuneCountInString(text) > MaxValue {
		return fmt.Errorf("it is longer than %d characters", MaxValue)
	}
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r':
			if !multiline {
				return errors.New("it holds a line break, and its field takes one line")
			}
		case r == '\t':
			return errors.New("it holds a tab, which would move the focus; use spaces")
		case unicode.IsControl(r):
			return fmt.Errorf("it holds the control character %U", r)
		}
	}
	return nil
}
