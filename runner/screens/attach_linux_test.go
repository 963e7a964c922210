package screens

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/backends/linux"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/test/rig"
)

func TestALaunchCommandThatFailsEndsTheWait(t *testing.T) {
	b, err := linux.OpenEnv(rig.Context(t), rig.NewDesktop(t).Env())
	rig.Check(t, err)
	defer b.Close()
	if _, launched, err := Attach(rig.Context(t), b, &bundles.Flow{
		Window: "Absent", Launch: "exit 7",
	}); !launched || err == nil ||
		!strings.Contains(err.Error(), "exit status 7") {
		t.Errorf("launched: %v; %v", launched, err)
	}
}
