package learn

import "slices"

// paramsHeld lists the parameters that one change of an action wrote, or that name its row.
func paramsHeld(capture *Capture, d Demonstration, action, change int) []string {
	changes := capture.Actions[action].Changes
	t := tracer{schema: capture.schema(), changes: changes, referred: capture.Referred}
	c := changes[change]
	names := t.traceChange(c, slices.Concat(d.entered(), d.selectors()), farthestLink).Params()
	if !c.Inserted() {
		names = append(names, t.identify(c.Table, c.Before, d.selectors(), nearestLink).Params()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
