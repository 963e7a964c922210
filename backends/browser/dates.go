package browser

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

// isoValue is the value of a date or time input, with the browser's name for each part.
var isoValue = regexp.MustCompile(`^(?:(?P<year>\d{4})-(?:W(?P<week>\d\d)|(?P<month>\d\d)(?:-(?P<day>\d\d))?)[T ]?)?` +
	`(?:(?P<hour>\d\d):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.(?P<millisecond>\d{3}))?)?)?$`)

var dateTypes = []string{"date", "time", "month", "week", "datetime-local"}

// datePart is one of the boxes that make up a date or time input.
type datePart struct {
	node cdp.BackendNodeID
	name string
	// most is the highest number that it takes.
	most string
}

// focusedDate gives the date or time input that has the focus, if a text could be its value.
func focusedDate(ctx context.Context, reader *pageReader, text backends.Text) (e element, found bool, err error) {
	if text == "" || !isoValue.MatchString(string(text)) {
		return e, false, nil
	}
	r, err := reader.current(ctx)
	if err != nil {
		return e, false, err
	}
	for _, n := range r.Nodes {
		e, known := r.elements[n.Ref]
		if known && n.Is(backends.Focused) && slices.Contains(dateTypes, e.frame.attribute(e.node, "type")) {
			return e, true, nil
		}
	}
	return e, false, nil
}

// typeDate types a value in ISO form into an input's parts with real keys. Their order depends on the
// browser's language, so each is given the focus in turn.
func typeDate(ctx context.Context, t *tab, input element, text backends.Text) error {
	s := input.frame.session.Session
	whole := dom.DescribeNodeParams{BackendNodeID: input.node, Depth: new(int64(-1)), Pierce: new(true)}
	described, err := devtools.Call(ctx, s, dom.DescribeNode, whole)
	if err != nil {
		return backends.Unsent(err)
	}
	parts := dateParts(described.Node)
	for _, part := range parts {
		if _, err := devtools.Call(ctx, s, dom.Focus, dom.FocusParams{BackendNodeID: part.node}); err != nil {
			return err
		}
		if err := press(ctx, t, part.keys(text, parts)); err != nil {
			return err
		}
	}
	return nil
}

// dateParts lists the parts that take keys, in their order on the screen.
func dateParts(n *cdp.Node) (parts []datePart) {
	attributes := map[string]string{}
	for pair := range slices.Chunk(n.Attributes, 2) {
		attributes[pair[0]] = pair[1]
	}
	name, isPart := strings.CutSuffix(strings.TrimPrefix(attributes["pseudo"], "-webkit-datetime-edit-"), "-field")
	if _, disabled := attributes["disabled"]; isPart && !disabled {
		parts = append(parts, datePart{node: n.BackendNodeID, name: name, most: attributes["aria-valuemax"]})
	}
	for _, child := range slices.Concat(n.ShadowRoots, n.Children) {
		parts = append(parts, dateParts(child)...)
	}
	return parts
}

// keys gives what to type into a part. One that shows words, such as AM and PM, also takes their numbers.
func (p datePart) keys(value backends.Text, all []datePart) backends.Text {
	const noon = 12
	numbers := isoValue.FindStringSubmatch(string(value))
	hour, _ := strconv.Atoi(numbers[isoValue.SubexpIndex("hour")]) // A date has none.
	switch p.name {
	case "ampm":
		return backends.Text(strconv.Itoa(1 + hour/noon))
	case "hour":
		if p.most == "11" || p.most == "12" ||
			slices.ContainsFunc(all, func(p datePart) bool { return p.name == "ampm" }) {
			hour %= noon
		}
		if hour == 0 && (p.most == "12" || p.most == "24") {
			return backends.Text(p.most)
		}
		return backends.Text(strconv.Itoa(hour/10) + strconv.Itoa(hour%10))
	}
	if i := isoValue.SubexpIndex(p.name); i > 0 && numbers[i] != "" {
		return backends.Text(numbers[i])
	}
	return "00"
}
