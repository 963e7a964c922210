package contract

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/verifier/source"
)

// Transform is something that an application does to input before storing it.
type Transform string

// The transforms.
const (
	Trim    Transform = "trim"
	Upper   Transform = "upper"
	Lower   Transform = "lower"
	CRLF    Transform = "crlf"     // line ends become CR LF
	Digits  Transform = "digits"   // all but the digits are dropped
	Cents   Transform = "cents"    // times 100
	Negate  Transform = "negate"   // with the opposite sign
	Base64  Transform = "base64"   // of the UTF-8 text
	FromDMY Transform = "from_dmy" // 31/01/2027 becomes 2027-01-31
	FromMDY Transform = "from_mdy" // 01/31/2027 becomes 2027-01-31
	ToDMY   Transform = "to_dmy"   // 2027-01-31 becomes 31/01/2027, with any of / . -
	ToMDY   Transform = "to_mdy"   // 2027-01-31 becomes 01/31/2027, likewise
	Code    Transform = "code"     // Follow-up becomes follow_up, FOLLOW-UP, followup or the like
	Flag    Transform = "flag"     // a checkbox as true, 1, Y, yes or on; unticked may be null

	Numeric     Transform = "number"     // the same number as any text, such as 18.750 or 75/4
	AnyTime     Transform = "any_time"   // a date, with any time of day
	Slug        Transform = "slug"       // the same letters and digits in lower case, with any separators and no accents
	Reordered   Transform = "reordered"  // the same words in any order, as in Ruiz, Ana
	DayOf       Transform = "date"       // the date of a moment
	DayNumber   Transform = "day_number" // the date's count of days, with 1 January of the year 1 as the first
	Year        Transform = "year"
	Month       Transform = "month"
	Week        Transform = "week" // by ISO 8601
	Day         Transform = "day"
	FileName    Transform = "file_name" // what follows a path's last slash
	Stem        Transform = "stem"      // a file's name with no folder or extension
	Extension   Transform = "extension"
	FileSize    Transform = "file_size"    // the bytes in this machine's file at a full path
	FileContent Transform = "file_content" // that file's content, as a blob holds it
	FileMD5     Transform = "file_md5"     // its digest, in hex
	FileSHA1    Transform = "file_sha1"
	FileSHA256  Transform = "file_sha256"
	Underscored Transform = "underscored" // each space becomes an underscore
	LastPart    Transform = "last_part"   // what follows the last colon or >, as in Expenses:Travel
	Initial     Transform = "initial"     // the first letter
	Length      Transform = "length"      // in bytes
	Hex         Transform = "hex"         // of the UTF-8 text, as a blob holds it
)

var transforms = []Transform{
	Trim, Upper, Lower, CRLF, Digits, Cents, Negate, Base64, FromDMY, FromMDY, ToDMY, ToMDY, Code, Flag,
	Numeric, AnyTime, Slug, Reordered, DayOf, DayNumber, Year, Month, Week, Day,
	FileName, Stem, Extension, FileSize, Underscored, LastPart, Initial, Length, Hex,
	FileContent, FileMD5, FileSHA1, FileSHA256,
}

// ReadsFile reports whether the transform takes its value for a path, and looks at that file.
func (t Transform) ReadsFile() bool { return t == FileSize || t.readsContent() }

func (t Transform) readsContent() bool { return t == FileContent || fileDigests[t] != 0 }

// Stored lists the values that pass for a parameter after some transforms. It is empty when they do
// not apply to it.
func Stored(param source.Value, as []Transform) []source.Value {
	values := []source.Value{param}
	for _, t := range as {
		var next []source.Value
		for _, v := range values {
			next = append(next, t.apply(v)...)
		}
		values = next
	}
	return values
}

func (t Transform) apply(v source.Value) []source.Value {
	switch text := v.Text; t {
	case Numeric, AnyTime, Reordered:
		return []source.Value{v}
	case DayOf, Year, Month, Week, Day:
		return t.partOfDate(v)
	case DayNumber:
		return dayNumber(v)
	case FileName, Stem, Extension, LastPart, Initial:
		return texts(t.partOfText(text))
	case Slug:
		parts := strings.FieldsFunc(unaccented(text), isSeparator)
		return texts(strings.Join(parts, "-"), strings.Join(parts, "_"))
	case Length:
		return whole(len(text))
	case FileSize, FileContent, FileMD5, FileSHA1, FileSHA256:
		return ofFile(t, text)
	case Underscored:
		return texts(strings.ReplaceAll(text, " ", "_"))
	case Hex:
		return []source.Value{{Kind: source.Bytes, Text: hex.EncodeToString([]byte(text))}}
	case Trim:
		return texts(strings.TrimSpace(text))
	case Upper:
		return texts(strings.ToUpper(text))
	case Lower:
		return texts(strings.ToLower(text))
	case CRLF:
		return texts(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text))
	case Digits:
		return texts(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), ""))
	case Base64:
		return texts(base64.StdEncoding.EncodeToString([]byte(text)))
	case Cents:
		if d := source.Decimal(text); d != nil {
			d.Exponent += 2
			return []source.Value{source.NumberOf(d)}
		}
	case Negate:
		if n := Quantity(v); n != nil {
			return []source.Value{NumberOf(n.Neg(n))}
		}
	case FromDMY:
		return dateFrom("2/1/2006", text)
	case FromMDY:
		return dateFrom("1/2/2006", text)
	case ToDMY:
		return dateAs("02/01/2006", text)
	case ToMDY:
		return dateAs("01/02/2006", text)
	case Code:
		return codeSpellings(text)
	case Flag:
		return flagSpellings(text)
	}
	return nil
}

// likeness is for a transform whose results are too many to list. It gives the test of whether a stored value is
// like one of them, and is nil for other transforms.
func (t Transform) likeness() func(stored, given source.Value) bool {
	switch t {
	case Numeric:
		return func(stored, given source.Value) bool {
			n := Quantity(given)
			return n != nil && isAbout(stored, n, nil)
		}
	case AnyTime:
		return fallsOn
	case Slug:
		return isSlugOf
	case Reordered:
		return func(stored, given source.Value) bool {
			return !stored.IsNull() && slices.Equal(sortedWords(stored.Text), sortedWords(given.Text))
		}
	}
	return nil
}

// fallsOn reports whether a moment is on a day, in UTC or in this machine's zone.
func fallsOn(stored, given source.Value) bool {
	day, isDay := source.Day(given)
	moment, isMoment := source.Moment(stored)
	date := day.Format(time.DateOnly)
	return isDay && isMoment && (moment.Format(time.DateOnly) == date || moment.Local().Format(time.DateOnly) == date)
}

// repeatSuffix is what makes a slug unique when another record has it.
var repeatSuffix = regexp.MustCompile(`[-_]\d{1,3}$`)

func isSlugOf(stored, given source.Value) bool {
	letters := func(text string) string { return strings.Join(strings.FieldsFunc(unaccented(text), isSeparator), "") }
	text := stored.Text
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	same := letters(text) == letters(given.Text) ||
		letters(repeatSuffix.ReplaceAllString(text, "")) == letters(given.Text)
	trimmed := strings.TrimFunc(text, isSeparator) == text
	return same && trimmed && stored.Kind == source.Text && text == strings.ToLower(text)
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// unaccented gives text in lower case, with no accents.
func unaccented(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(text)))
}

func sortedWords(text string) []string {
	return slices.Sorted(strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }))
}

func (t Transform) partOfDate(v source.Value) []source.Value {
	day, ok := source.Day(v)
	_, week := day.ISOWeek()
	switch {
	case !ok:
		return nil
	case t == Year:
		return whole(day.Year())
	case t == Month:
		return whole(int(day.Month()))
	case t == Week:
		return whole(week)
	case t == Day:
		return whole(day.Day())
	}
	return []source.Value{dateOf(day)}
}

func (t Transform) partOfText(text string) string {
	name := text[strings.LastIndexAny(text, `/\`)+1:]
	switch t {
	case FileName:
		return name
	case Stem:
		return strings.TrimSuffix(name, path.Ext(name))
	case Extension:
		return strings.TrimPrefix(path.Ext(name), ".")
	case LastPart:
		return strings.TrimSpace(text[strings.LastIndexAny(text, ":>")+1:])
	}
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}

func whole(n int) []source.Value { return []source.Value{{Kind: source.Number, Text: strconv.Itoa(n)}} }

func dateOf(day time.Time) source.Value {
	return source.Value{Kind: source.Date, Text: day.Format(time.DateOnly)}
}

func dateFrom(layout, text string) []source.Value {
	day, err := time.Parse(layout, strings.NewReplacer(".", "/", "-", "/").Replace(text))
	if err != nil {
		return nil
	}
	return []source.Value{dateOf(day)}
}

func dateAs(layout, text string) []source.Value {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil
	}
	s := day.Format(layout)
	return texts(s, strings.ReplaceAll(s, "/", "."), strings.ReplaceAll(s, "/", "-"))
}

func codeSpellings(text string) []source.Value {
	// A sign is part of the code, or C++ would pass as C, and A- as A.
	separates := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.S) && r != '#' }
	parts := strings.FieldsFunc(text, separates)
	if strings.HasPrefix(text, "-") || strings.HasSuffix(text, "-") {
		parts = []string{text}
	}
	var codes []string
	for _, s := range []string{text, strings.Join(parts, "_"), strings.Join(parts, "-"), strings.Join(parts, "")} {
		codes = append(codes, strings.ToLower(s), strings.ToUpper(s))
	}
	return texts(codes...)
}

// ticked and unticked are part of the format: they define the flag transform, in every language.
var (
	ticked   = []string{"true", "1", "-1", "True", "TRUE", "t", "T", "y", "Y", "yes", "Yes", "YES", "on"}
	unticked = []string{"false", "0", "", "False", "FALSE", "f", "F", "n", "N", "no", "No", "NO", "off"}
)

func flagSpellings(text string) []source.Value {
	switch {
	case slices.Contains(ticked, text):
		return texts(ticked...)
	case slices.Contains(unticked, text):
		return append(texts(unticked...), source.Value{})
	}
	return nil
}

func texts(all ...string) []source.Value {
	values := make([]source.Value, len(all))
	for i, s := range all {
		values[i] = source.Value{Kind: source.Text, Text: s}
	}
	return values
}

func dayNumber(v source.Value) []source.Value {
	const secondsPerDay = 24 * 60 * 60
	day, err := time.Parse(time.DateOnly, v.Text)
	if err != nil {
		return nil
	}
	return whole(int((day.Unix()-time.Time{}.Unix())/secondsPerDay) + 1)
}
