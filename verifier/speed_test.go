package verifier_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
)

// BenchmarkContract reads and describes a contract with a few effects, and with very many.
func BenchmarkContract(b *testing.B) {
	for _, effects := range []int{2, 200} {
		text := []byte(waits + newVisit + strings.Repeat(strings.TrimPrefix(newVisit, "effects:\n"), effects-1) + whole)
		c, err := verifier.Parse("c.yaml", text)
		Must(b, err)
		for name, call := range map[string]func(){
			"Parse":    func() { _, _ = verifier.Parse("c.yaml", text) },
			"Marshal":  func() { c.Marshal() },
			"Describe": func() { c.Describe() },
			"Digest":   func() { c.Digest() },
		} {
			b.Run(fmt.Sprint(name, "/", effects), func(b *testing.B) {
				for b.Loop() {
					call()
				}
			})
		}
	}
}

// BenchmarkLines checks one record with a few lines, and with the most that a list gives one.
func BenchmarkLines(b *testing.B) {
	const eachLine = "  - {kind: new_records, table: line, each: lines, match: {visit_id: {effect: visit.id}}, records: [{item: {param: item}}]}\n"
	c := load(b, newVisit+eachLine+whole)
	for _, lines := range []int{10, 1000} {
		for name, saved := range map[string]string{"right": "item", "wrong": "other"} {
			b.Run(fmt.Sprint(name, "/", lines), func(b *testing.B) {
				w := write(c)
				statements := addVisit + "INSERT INTO line (visit_id, item) VALUES "
				w.Params.Lists = map[string][]verifier.Row{}
				for i := range lines {
					item := verifier.Row{"item": Text(fmt.Sprint("item ", i))}
					w.Params.Lists["lines"] = append(w.Params.Lists["lines"], item)
					statements += fmt.Sprintf("(1, '%s %d'),", saved, lines-1-i)
				}
				r := newBench(b, dbrig.SQLite(b)).check(w, strings.TrimSuffix(statements, ","))
				Equal(b, r.Verdict == verifier.Confirmed, name == "right")
				b.ReportMetric(float64(r.Took-r.Quiet), "ns/op")
			})
		}
	}
}

// BenchmarkCheckBatch judges writes that overlap in one window.
func BenchmarkCheckBatch(b *testing.B) {
	for _, writes := range []int{3, 32, 320} {
		b.Run(fmt.Sprint(writes), func(b *testing.B) {
			clinic := newBench(b, dbrig.SQLite(b))
			c := load(b, newVisit+whole)
			window := verifier.Window{Before: Take(b, clinic.reader)}
			var observed []verifier.Observed
			for i := range writes {
				w := write(c, "note", fmt.Sprint("note ", i))
				observed = append(observed, verifier.Observed{Contract: c, Params: w.Params})
				clinic.run(fmt.Sprintf("INSERT INTO visit (patient_id, note) VALUES (1, 'note %d')", i))
			}
			window.After = Take(b, clinic.reader)
			for b.Loop() {
				waiting, _ := clinic.CheckBatch(b.Context(), window, observed).Waiting(writes - 1)
				Equal(b, waiting, false)
			}
		})
	}
}
