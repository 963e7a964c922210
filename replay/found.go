package replay

import (
	"fmt"
	"maps"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/verifier/contract"
)

// Found is what the application has shown a run, and what its saves are checked with besides the values that it
// was given.
type Found struct {
	// Outputs are what its steps have read or downloaded.
	Outputs map[string]string
	// Shown is what each field showed that was left as it was. A line's field is named as in "price#2".
	Shown map[string]string
	// Finished is set by [Job.Recall] for a run that ended well.
	Finished bool
}

func (f Found) isEmpty() bool { return len(f.Outputs)+len(f.Shown) == 0 }

// and gives all that either has. Of a value that both have, it gives the later one's.
func (f Found) and(later Found) Found {
	both := Found{Outputs: map[string]string{}, Shown: map[string]string{}}
	for _, one := range []Found{f, later} {
		maps.Copy(both.Outputs, one.Outputs)
		maps.Copy(both.Shown, one.Shown)
	}
	return both
}

// AddTo gives some values with those that have been read for later steps.
func (f Found) AddTo(values bundles.Values) bundles.Values {
	for name, value := range f.Outputs {
		if values.Param(name).Read {
			values = values.With(name, value)
		}
	}
	return values
}

// params gives the values that a save is checked with. One that has yet to be read is empty.
func (f Found) params(flow *bundles.Flow, given bundles.Values) contract.Params {
	values := given
	for name, p := range flow.Params {
		if p.Read {
			values = values.With(name, f.Outputs[name])
		}
	}
	kept := values.Stored().Kept
	for name, p := range flow.Params {
		if shown, left := f.Shown[name]; left && values.Leaves(name) {
			values = values.With(name, shown)
		}
		if p.Type == bundles.List && len(f.Shown) > 0 {
			values = values.With(name, f.lines(values.Items(name)))
		}
	}
	params := values.Stored()
	params.Kept = kept
	return params
}

func (f Found) lines(items []bundles.Item) string {
	for n, item := range items {
		for name, value := range item {
			if value == "" {
				item[name] = f.Shown[shownName(name, n+1)]
			}
		}
	}
	return bundles.ListValue(items)
}

func shownName(param string, item int) string {
	return strings.TrimSuffix(fmt.Sprint(param, "#", item), "#0")
}

// shownIn gives the values of some fields that were left, as far as they can be read.
func shownIn(left []driver.Left, values bundles.Values) map[string]string {
	shown := map[string]string{}
	for _, field := range left {
		name := field.Step.Value().Param
		p := values.Param(name)
		p.Map = nil
		p.Default = nil
		value, err := p.FromScreen(field.Shown, "")
		// A line's list of choices may show a prompt, and nothing lets a line's cell be empty in its place.
		if err == nil && value != "" && (field.Item == 0 || field.Step.Choose == nil) {
			shown[shownName(name, field.Item)] = value
		}
	}
	return shown
}

// leftover stops the save of a new record with a field that was to be left, and still holds what an earlier item typed.
func leftover(shown, entered map[string]string, values bundles.Values) error {
	for name, value := range shown {
		// A choice or a checkbox has few values, so the application's own default is often the earlier item's.
		typed := values.Param(name).Type != bundles.Choice && values.Param(name).Type != bundles.Boolean
		if typed && value == entered[name] {
			const message = "%s is blank, and its field still holds what was entered for an earlier item. " +
				"Give that value if it is right, and otherwise %s."
			return driver.Stopf(driver.WrongValue, nil, message, name, bundles.Clear)
		}
	}
	return nil
}
