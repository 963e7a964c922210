package strictyaml

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/reprise/reprise/internal/words"
)

// Unmarshaler is a type with more than one spelling, such as a scalar or a mapping. It is also given
// nulls, unless it is held by pointer.
type Unmarshaler interface {
	UnmarshalNode(node ast.Node) error
}

// Errorf describes a fault at a node.
func Errorf(node ast.Node, format string, args ...any) error {
	return &Error{Line: node.GetToken().Position.Line, Message: fmt.Sprintf(format, args...)}
}

// Scalar returns a scalar's text as it is written. Null is not a scalar.
func Scalar(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.StringNode:
		return n.Value, true
	case *ast.LiteralNode:
		return n.Value.Value, true
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		return n.GetToken().Value, true
	}
	return "", false
}

// DecodeNode reads part of a document into v, for use in an Unmarshaler.
func DecodeNode[T any](node ast.Node, v *T) error {
	return decode(node, reflect.ValueOf(v).Elem())
}

func decode(node ast.Node, v reflect.Value) error {
	if u, ok := reflect.TypeAssert[Unmarshaler](v.Addr()); ok {
		return u.UnmarshalNode(node)
	}
	if node.Type() == ast.NullType {
		return nil
	}
	if u, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		var text string
		if err := DecodeNode(node, &text); err != nil {
			return err
		}
		if err := u.UnmarshalText([]byte(text)); err != nil {
			return Errorf(node, "%v", err)
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(node, v.Elem())
	case reflect.Struct, reflect.Map:
		return decodeMapping(node, v)
	case reflect.Slice:
		return decodeList(node, v)
	case reflect.String:
		text, ok := Scalar(node)
		if !ok {
			return Errorf(node, "expected text here")
		}
		v.SetString(text)
	case reflect.Bool:
		if yaml.NodeToValue(node, v.Addr().Interface()) != nil {
			return Errorf(node, "expected true or false here")
		}
	default:
		if v.CanInt() && node.Type() != ast.IntegerType {
			return Errorf(node, "expected a whole number here")
		}
		if yaml.NodeToValue(node, v.Addr().Interface()) != nil {
			return Errorf(node, "expected a number here")
		}
	}
	return nil
}

func decodeList(node ast.Node, v reflect.Value) error {
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		return Errorf(node, "expected a list here")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(list.Values), len(list.Values)))
	for i, item := range list.Values {
		if err := decode(item, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMapping(node ast.Node, v reflect.Value) error {
	mapping, ok := node.(ast.MapNode)
	if !ok {
		return Errorf(node, "expected keys and values here")
	}
	var fields map[string][]int
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	} else {
		fields = fieldsOf(v.Type())
	}
	for pair := mapping.MapRange(); pair.Next(); {
		key, ok := Scalar(pair.Key())
		if !ok {
			return Errorf(pair.Key(), "expected a name as the key; put it in quotes")
		}
		if v.Kind() == reflect.Map {
			item := reflect.New(v.Type().Elem()).Elem()
			if err := decode(pair.Value(), item); err != nil {
				return err
			}
			v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), item)
			continue
		}
		index, ok := fields[key]
		if !ok {
			return Errorf(pair.Key(), "unknown key %q; the nearest valid key is %q",
				key, words.Nearest(key, slices.Sorted(maps.Keys(fields))))
		}
		if err := decode(pair.Value(), v.FieldByIndex(index)); err != nil {
			return err
		}
	}
	return nil
}

// knownFields holds the results of fieldsOf by type. Working them out afresh doubles the time to read a flow.
var knownFields sync.Map

// fieldsOf maps keys to fields, those of embedded structs included.
func fieldsOf(t reflect.Type) map[string][]int {
	if fields, known := knownFields.Load(t); known {
		return fields.(map[string][]int)
	}
	fields := map[string][]int{}
	for _, f := range reflect.VisibleFields(t) {
		if key := keyOf(f); key != "" {
			fields[key] = f.Index
		}
	}
	knownFields.Store(t, fields)
	return fields
}

// keyOf is a field's key, or "" when it has none.
func keyOf(f reflect.StructField) string {
	key, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
	return strings.TrimPrefix(key, "-")
}
