//go:build unix

package notify_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/notify"
)

func TestTheCommandIsToldOnlyWhatTheProfileMayStore(t *testing.T) {
	for profile, want := range map[replay.Profile]string{
		replay.Standard:  "halted: It shows $(echo A-10). Look.\n",
		replay.Regulated: "halted: The run ended halted; its report says why.\n",
	} {
		var out strings.Builder
		listened := false
		r := &runner.Runner{Holding: func(*runner.Record) { listened = true }}
		n := &notify.Notifier{Command: `echo "$REPRISE_OUTCOME: $REPRISE_REASON"`, Output: &out}
		n.Watch(r)
		r.Holding(&runner.Record{
			ID: "r1", Profile: profile, Outcome: replay.Halted, Reason: "It shows $(echo A-10).", Next: "Look.",
		})
		n.Wait()
		if out.String() != want || !listened {
			t.Errorf("%s: got %q, want %q; the earlier listener was told: %t", profile, out.String(), want, listened)
		}
	}
}

func TestAFailedCommandIsReported(t *testing.T) {
	var failure error
	n := &notify.Notifier{Command: "exit 3", Failed: func(err error) { failure = err }}
	r := &runner.Runner{}
	n.Watch(r)
	r.Calling("A code is needed.")
	n.Wait()
	if failure == nil {
		t.Error("no failure was reported")
	}
}
