package worklist

import "github.com/reprise/reprise/bundles"

// Typed is an item with its values as the application is to get them.
type Typed struct {
	Row    int                       `json:"row"`
	Params map[string]string         `json:"params"`
	Lists  map[string][]bundles.Item `json:"lists,omitempty"`
}

// Typed spells an item's values as they will be typed.
func (l *List) Typed(flow *bundles.Flow, item *Item) Typed {
	typed := Typed{l.Number(item), map[string]string{}, map[string][]bundles.Item{}}
	values := bundles.NewValues(flow.Params, item.Params)
	for name := range item.Params {
		if flow.Params[name].Type != bundles.List {
			typed.Params[name] = values.Text(bundles.Value{Param: name})
			continue
		}
		typed.Lists[name] = values.Items(name)
		for _, line := range typed.Lists[name] {
			for field := range line {
				line[field] = bundles.NewValues(flow.Params, line).Text(bundles.Value{Param: field})
			}
		}
	}
	return typed
}
