package shadow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier/source"
)

// maxOperations bounds a patch, each of whose operations goes through the whole resource.
const maxOperations = 200

var errPatch = errors.New("its patch is other than JSON Patch's add, remove, replace and test")

// patched applies a JSON Patch to a resource. Both are rows of paths.
func patched(resource, patch source.Row) (source.Row, error) {
	operations := elements(within("patch", patch), "patch")
	if len(operations) == 0 {
		return nil, errPatch
	}
	if len(operations) > maxOperations {
		return nil, fmt.Errorf("its patch has more than %d operations", maxOperations)
	}
	row := maps.Clone(resource)
	for _, operation := range operations {
		if err := apply(row, operation); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// apply makes one operation's change to a resource.
func apply(row, operation source.Row) error {
	op := operation["op"].Text
	if op == "test" {
		return nil
	}
	pointer, absolute := strings.CutPrefix(operation["path"].Text, "/")
	escaped := strings.ContainsAny(pointer, `~.\`) // FHIR's element names need no escapes.
	if !slices.Contains([]string{"add", "remove", "replace"}, op) || !absolute || escaped {
		return errPatch
	}
	value := under(operation, "value")
	if scalar, ok := operation["value"]; ok {
		value[""] = scalar
	}
	path := strings.ReplaceAll(pointer, "/", ".")
	lastDot := strings.LastIndex(path, ".")
	parent := path[:max(lastDot, 0)]
	step := path[lastDot+1:]
	index, err := strconv.Atoi(step)
	inList := err == nil || step == "-"
	if op == "replace" || !inList {
		set(row, path, value)
		return nil
	}
	list := elements(row, parent)
	if step == "-" {
		index = len(list)
	}
	switch {
	case op == "add" && index >= 0 && index <= len(list):
		list = slices.Insert(list, index, value)
	case op == "remove" && index >= 0 && index < len(list):
		list = slices.Delete(list, index, index+1)
	default:
		return errors.New("its patch names an element that was not there")
	}
	set(row, parent, nil)
	for i, element := range list {
		maps.Copy(row, within(parent+"."+strconv.Itoa(i), element))
	}
	return nil
}

// set replaces all that is at or below a path.
func set(row source.Row, path string, value source.Row) {
	maps.DeleteFunc(row, func(column string, _ source.Value) bool { return strings.HasPrefix(column+".", path+".") })
	maps.Copy(row, within(path, value))
}

// within is the reverse of under.
func within(path string, part source.Row) source.Row {
	row := source.Row{}
	for column, v := range part {
		row[strings.TrimSuffix(path+"."+column, ".")] = v
	}
	return row
}
