package walk

import "reflect"

// Each calls visit for each T in the exported fields, slices and maps under a root, outer ones first. It may
// change them.
func Each[T, Root any](root *Root, visit func(*T)) { descend(reflect.ValueOf(root).Elem(), visit) }

func descend[T any](v reflect.Value, visit func(*T)) {
	if found, ok := reflect.TypeAssert[*T](v.Addr()); ok {
		visit(found)
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			descend(v.Elem(), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				descend(v.Field(i), visit)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			descend(v.Index(i), visit)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			item := reflect.New(v.Type().Elem()).Elem()
			item.Set(v.MapIndex(key))
			descend(item, visit)
			v.SetMapIndex(key, item)
		}
	}
}
