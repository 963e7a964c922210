package record

import "slices"

const (
	ValueLag     = valueLag
	BusyScreens  = busyScreens
	MaxRecording = maxRecording
)

// Unaccounted lists the events that no gesture holds.
func Unaccounted(t *Timeline) []int {
	gestures := understand(t, nil)
	var events []int
	for event := range t.Events {
		if !slices.ContainsFunc(gestures, func(g gesture) bool { return g.first <= event && event < g.next }) {
			events = append(events, event)
		}
	}
	return events
}
