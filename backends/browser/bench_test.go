package browser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
)

// BenchmarkReading times a reading of a page that has just changed.
func BenchmarkReading(b *testing.B) {
	address, _ := chromium.Start(b, nil)
	for _, c := range []struct {
		name, around, each string
		n                  int
	}{
		{"40-rows", "table", "<tr><td>MR-#<td>Patient #<td>1970-01-01", 40},
		{"1000-rows", "table", "<tr><td>MR-#<td>Patient #<td>1970-01-01", 1000},
		{"10000-elements-in-rows", "table", "<tr><td>MR-#<td>Patient #<td><button>Open</button>", 2000},
		{"10000-elements-in-no-table", "div", "<div><label>Field # <input></label><span>Hint #</span><button>Open</button></div>", 2000},
	} {
		b.Run(c.name, func(b *testing.B) {
			page := `<button onclick="this.innerText += '.'">Change</button><` + c.around + ">"
			for i := range c.n {
				page += strings.ReplaceAll(c.each, "#", fmt.Sprint(i))
			}
			s := visit(b, address, map[string]string{"/": page})
			at := s.middle("{role: button, name: Change}")
			times := make([]float64, 5)
			for i := range times {
				rig.Check(b, s.Send(s.ctx, backends.Click{At: at}))
				start := time.Now()
				_, err := s.Snapshot(s.ctx, backends.Showing)
				rig.Check(b, err)
				times[i] = replay.Milliseconds(time.Since(start))
			}
			b.ReportMetric(slices.Sorted(slices.Values(times))[len(times)/2], "reading-ms")
		})
	}
}
