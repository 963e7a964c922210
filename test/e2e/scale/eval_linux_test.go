package scale

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/user"
)

// BenchmarkEval times the dry run of an evaluation that has a demonstration for each task.
func BenchmarkEval(b *testing.B) {
	users := both(func(s size) *user.User {
		u := user.New(b, rig.NewDesktop(b))
		ids := make([]string, s.tasks)
		values, err := json.Marshal(fill(b, sizes[0].steps).given)
		rig.Check(b, err)
		for i := range ids {
			ids[i] = fmt.Sprint("task", i)
			u.Write("examples/notes/"+ids[i]+".json", `{"instruction": "Fill in the form."}`)
			u.Write("demos/"+ids[i]+"/flow.yaml", formFlow(sizes[0].steps))
			u.Write("demos/"+ids[i]+".json", string(values))
		}
		u.Write("index.json", `{"notes": ["`+strings.Join(ids, `", "`)+`"]}`)
		return u
	})
	compare(b, "eval waa", users, func(u *user.User) {
		rig.Output(b, u.Command("eval", "waa", "--tasks", "index.json", "--demos", "demos"))
	})
}
