package bundles

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/verifier/source"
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
	// for a number with a decimal comma. The defaults are YYYY-MM-DD and a decimal point. For text it is the mask
	// in which a field shows what is typed, such as ###-####.
	Format string `yaml:"format" json:"format,omitempty"`
	// Unit is what a field shows beside a number, such as km.
	Unit string `yaml:"unit" json:"unit,omitempty"`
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
		return strings.ReplaceAll(strings.ReplaceAll(given, "\r\n", "\n"), "\r", "\n"), nil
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
		const format = "the format %s would lose the century of %s; give one with YYYY to `reprise edit --format`"
		return "", fmt.Errorf(format, p.Format, iso)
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

func (p Param) decimalMark() string {
	if p.Format == DecimalComma {
		return ","
	}
	return "."
}

// write turns a value in standard form into the application's spelling.
func (p Param) write(value string) string {
	switch p.Type {
	case Number:
		return strings.Replace(value, ".", p.decimalMark(), 1)
	case Date:
		if date, err := time.Parse(time.DateOnly, value); err == nil && p.Format != "" {
			return date.Format(writeLayout.Replace(p.Format))
		}
	}
	return value
}

// Same reports whether text on screen is the value. Dates and numbers are compared by value, since
// fields reformat them. Text must be the same but for its mask, Unicode composition and space at either end.
func (p Param) Same(value, shown string) bool {
	shown = strings.TrimSpace(shown)
	if plainText(shown) == plainText(strings.TrimSpace(p.write(value))) {
		return true
	}
	switch p.Type {
	case Text:
		return p.Format != "" && shown == fillMask(p.Format, value) && shown != ""
	case Number:
		want, ok := new(big.Rat).SetString(value)
		got, readable := p.readNumber(shown)
		return ok && readable && want.Cmp(got) == 0
	case Date:
		unpadded := strings.NewReplacer("MMMM", "MMMM", "MMM", "MMM", "MM", "M", "DD", "D", "YYYY", "YY").
			Replace(p.Format)
		date, ok := ReadDate(shown, "YYYY-M-D", unpadded, strings.Replace(unpadded, "YY", "YYYY", 1),
			"D MMM YYYY", "D MMMM YYYY", "MMM D, YYYY", "MMMM D, YYYY")
		return ok && date.Format(time.DateOnly) == value
	}
	return false
}

// plainText composes a text, and turns back the no-break spaces that an editor of rich text makes of typed ones.
func plainText(text string) string { return norm.NFC.String(strings.ReplaceAll(text, "\u00a0", " ")) }

// MaskSlot stands for one typed character in the format of a text.
const MaskSlot = '#'

// fillMask gives a text as a field with a mask shows it, or "" when it does not fill the mask exactly.
func fillMask(mask, text string) string {
	left := []rune(text)
	if len(left) != strings.Count(mask, string(MaskSlot)) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if r == MaskSlot {
			r, left = left[0], left[1:]
		}
		return r
	}, mask)
}

// readNumber reads a number as a field shows it, with its unit or a currency sign, and separators of thousands.
func (p Param) readNumber(shown string) (*big.Rat, bool) {
	shown = strings.TrimPrefix(strings.TrimSuffix(shown, p.Unit), p.Unit)
	mark := rune(p.decimalMark()[0])
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == mark:
			return '.'
		case r == ',' || r == '.' || r == '\'':
			return ','
		case r == '−':
			return '-'
		case unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || r == '%':
			return -1
		}
		return r
	}, shown)
	if grouped().MatchString(plain) {
		plain = strings.ReplaceAll(plain, ",", "")
	}
	if !decimal().MatchString(plain) {
		return nil, false
	}
	return new(big.Rat).SetString(plain)
}

func (p Param) note(name string) string {
	switch {
	case p.Type == Secret:
		return "from the environment variable " + p.EnvName(name)
	case p.List != "":
		return "in each of " + p.List
	case p.Type == List:
		return "from --rows with --group-by, or as JSON"
	case p.Type == Date:
		return isoFormat
	case p.Type == Boolean:
		return "yes or no"
	case p.Multiline:
		return "may have several lines"
	}
	return strings.Join(p.Choices, " | ")
}

var storedKinds = map[ParamType]source.Kind{Number: source.Number, Date: source.Date, Boolean: source.Bool}

func (p Param) stored(text string) source.Value {
	kind, typed := storedKinds[p.Type]
	if !typed || text == "" {
		kind = source.Text
	}
	return source.Value{Kind: kind, Text: text}
}

const (
	isoFormat = "YYYY-MM-DD"
	// DecimalComma is the format of a number that the application writes with a comma.
	DecimalComma = "0,0"
)

var (
	// writeLayout turns a date's format into a layout of package time.
	writeLayout = strings.NewReplacer("YYYY", "2006", "YY", "06",
		"MMMM", "January", "MMM", "Jan", "MM", "01", "M", "1", "DD", "02", "D", "2")
	dateFormat = pattern.Lazy(`^(YYYY|YY|M{1,4}|DD?)([ ./,-]*(YYYY|YY|M{1,4}|DD?)){2}$`)
)

// ValidDateFormat reports whether a format has a day, a month and a year, written like DD/MM/YYYY.
func ValidDateFormat(format string) bool {
	return dateFormat().MatchString(format) && strings.Contains(format, "YY") && strings.Contains(format, "M") &&
		strings.Contains(format, "D")
}

// ReadDate reads a date in the first of the formats that fits.
func ReadDate(text string, formats ...string) (time.Time, bool) {
	for _, format := range formats {
		if date, err := time.Parse(writeLayout.Replace(format), text); format != "" && err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}

var grouped = pattern.Lazy(`^-?\d{1,3}(,\d{2,3})*,\d{3}(\.\d+)?$`)
