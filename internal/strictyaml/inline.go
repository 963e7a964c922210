package strictyaml

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/pattern"
)

// Marshaler is a type that spells itself, usually the counterpart of an Unmarshaler.
type Marshaler interface {
	InlineYAML() string
}

// Inline writes a value on one line, as in {role: button, name: Save}. Zero fields are left out.
func Inline[T any](v T) string { return inline(reflect.ValueOf(v)) }

// Pairs writes each non-zero field of a struct as "key: value", in order, with the value on one line.
func Pairs[T any](v T) []string { return pairs(reflect.ValueOf(v)) }

var (
	plainText = pattern.Lazy(`^[\pL_]([\pL\pN_ .+/()*'-]*[\pL\pN_.+/)*'])?$`)
	// keywords are the plain words that some YAML reader takes for something other than text.
	keywords = pattern.Lazy(`(?i)^(null|true|false|yes|no|on|off|y|n)$| -`)
)

// Quote writes text so that it reads back exactly, with quotes only where they are needed.
func Quote(text string) string {
	if plainText().MatchString(text) && !keywords().MatchString(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case strconv.IsPrint(r):
			b.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return `"` + b.String() + `"`
}

func inline(v reflect.Value) string {
	if m, ok := reflect.TypeAssert[Marshaler](v); ok {
		return m.InlineYAML()
	}
	if m, ok := reflect.TypeAssert[encoding.TextMarshaler](v); ok {
		if text, err := m.MarshalText(); err == nil {
			return Quote(string(text))
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		return inline(v.Elem())
	case reflect.String:
		return Quote(v.String())
	case reflect.Struct, reflect.Map:
		return "{" + strings.Join(pairs(v), ", ") + "}"
	case reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = inline(v.Index(i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(v.Interface())
}

func pairs(v reflect.Value) []string {
	var out []string
	if v.Kind() == reflect.Map {
		for key, item := range v.Seq2() {
			out = append(out, Quote(key.String())+": "+inline(item))
		}
		slices.Sort(out)
		return out
	}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if key := keyOf(f); key != "" && !v.FieldByIndex(f.Index).IsZero() {
			out = append(out, key+": "+inline(v.FieldByIndex(f.Index)))
		}
	}
	return out
}
