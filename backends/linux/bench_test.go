//go:build linux

package linux_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig"
)

var toolkits = []string{"gtk", "qt"}

// timed reports the mean time of an action, in milliseconds, as a figure of the benchmark.
func timed(b *testing.B, name string, times int, action func()) {
	start := time.Now()
	for range times {
		action()
	}
	b.ReportMetric(time.Since(start).Seconds()*1000/float64(times), name+"-ms")
	b.ReportMetric(0, "ns/op")
}

func BenchmarkColumn(b *testing.B) {
	for _, toolkit := range toolkits {
		for _, rows := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(toolkit, "/", rows), func(b *testing.B) {
				f := launch(b, rig.NewDesktop(b), python, "testdata/"+toolkit+".py", "--rows",
					fmt.Sprint(rows)).attach()
				table, before := f.table(), f.rest()
				timed(b, "first", 1, func() { f.column(table.Ref) })
				timed(b, "again", 1, func() { f.column(table.Ref) })
				b.ReportMetric(float64(f.serial()-before), "serial-steps")
			})
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, toolkit := range toolkits {
		b.Run(toolkit, func(b *testing.B) {
			f := launch(b, rig.NewDesktop(b), python, "testdata/"+toolkit+".py", "--rows", "10000").attach()
			field := f.find(backends.RoleTextbox, "Name")
			cell := f.find(backends.RoleCell, "Name 1")
			f.rest()
			timed(b, "snapshot", 30, func() { f.snapshot() })
			timed(b, "field", 100, func() { f.read(field.Ref) })
			timed(b, "cell", 100, func() { f.read(cell.Ref) })
			f.click(backends.RoleCombobox, "Size")
			option := f.find(backends.RoleOption, "Large")
			timed(b, "option", 100, func() { f.read(option.Ref) })
		})
	}
}

// BenchmarkLargeForm reads forms of about 100 and 10,000 elements.
func BenchmarkLargeForm(b *testing.B) {
	for _, fields := range []int{30, 3125} {
		b.Run(fmt.Sprint(fields), func(b *testing.B) {
			f := open(b, "--fields", fmt.Sprint(fields))
			f.rest()
			timed(b, "first", 1, func() { b.ReportMetric(float64(len(f.snapshot().Nodes)), "elements") })
			timed(b, "again", 3, func() { f.snapshot() })
		})
	}
}

func BenchmarkSend(b *testing.B) {
	f := open(b)
	click := backends.Click{At: f.at(backends.RoleTextbox, "Name")}
	timed(b, "click", 20, func() { f.send(click) })
	timed(b, "latin+click", 20, func() { f.send(selectAll, backends.Text("Ivan Petrov"), click) })
	turn := 0
	timed(b, "foreign+click", 20, func() {
		turn++
		f.send(selectAll, backends.Text("Иван Петро"+string('一'+rune(turn))), click)
	})
}
