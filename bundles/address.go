package bundles

import (
	"errors"
	"net/url"
	"strings"

	"github.com/reprise/reprise/internal/pattern"
)

// Address is a page to open: a whole http or https address, or a path on the site that the flow starts at.
// In it {name} stands for a parameter's value.
type Address string

var placeholder = pattern.Lazy(`\{[\pL_][\pL\pN_]*\}`)

// Params lists the parameters that the address holds.
func (a Address) Params() []string {
	var names []string
	for _, mark := range placeholder().FindAllString(string(a), -1) {
		names = append(names, strings.Trim(mark, "{}"))
	}
	return names
}

// With puts in a run's values, each escaped so that it stays one part of the path or one value of the query.
func (a Address) With(values Values) (string, error) {
	var err error
	filled := placeholder().ReplaceAllStringFunc(string(a), func(mark string) string {
		name := strings.Trim(mark, "{}")
		text := values.Text(Value{Param: name})
		if strings.Trim(text, ".") == "" {
			err = errors.New("the value of " + name + " is empty or only dots, and would lead to another page")
		}
		return escapePart(text)
	})
	return filled, err
}

func escapePart(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// check refuses an address that holds a password, or whose site a value could change.
func (a Address) check() error {
	if credentials().MatchString(string(a)) {
		return errors.New("the address holds a password")
	}
	u, err := url.Parse(string(a))
	onSite := err == nil && u.Host == "" && u.Scheme == "" && strings.HasPrefix(string(a), "/")
	whole := err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
	if !onSite && !whole {
		return errors.New("an address starts with /, http:// or https://, and has no parameter in its host")
	}
	return nil
}
