package replay

import (
	"fmt"
	"testing"

	"github.com/reprise/reprise/bundles"
)

func TestARunGoesOnInsideALoopWithoutRepeatingALine(t *testing.T) {
	flow := bundles.Flow{Steps: []bundles.Step{{}, {Each: "lines", SkipFirst: true}, {Each: "lines"}, {}}}
	values := bundles.NewValues(nil, map[string]string{"lines": "[{}, {}, {}]"})
	for _, c := range []struct {
		stopped Position
		from    int
		want    string
	}{
		{Position{}, 0, "1.0 3.1 2.2 3.2 2.3 3.3 4.0 "},
		{Position{List: "lines", Item: 2}, 2, "3.2 2.3 3.3 4.0 "},
		{Position{List: "lines", Item: 2}, 3, "2.3 3.3 4.0 "}, // The line's last step had acted.
		{Position{Step: 4}, 3, "4.0 "},
	} {
		seg := segment{flow: &flow, start: c.from, end: 4}
		start := Start{}.After(&Result{Steps: []StepResult{{Position: c.stopped}}}, bundles.Place{Index: c.from})
		got := ""
		for _, step := range seg.plan(values, start.line(0)) {
			got += fmt.Sprint(step.Step, ".", step.Item, " ")
		}
		if got != c.want {
			t.Errorf("from %d after %+v: got %q, want %q", c.from, c.stopped, got, c.want)
		}
	}
}
