package replay_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/pixel"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/paint"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

var (
	givenNames = strings.Fields(
		"Alma Phil Nora Yusuf Gwen Ines Keiko Hugo Tess Dana Omar Lilli Ivan Zoë José Bill Ann Carl Sian Warren",
	)
	surnames = strings.Fields(
		"Reyes Harmon Lindqvist Dalton Jansen Quinn Larkin Ibarra Burns Müller O'Brien Okafor Turner Hill Núñez Barnes Lloyd Smith-Jones",
	)
	prefixes = []string{"MR-", "A", "PT ", ""}
	scales   = []float64{0.85, 1, 1, 1.25, 1.5, 2}
	headers  = []string{"Number", "Name", "Birth date"}
	patients = []string{"mrn", "name", "born"}
)

func somePatient(r *rand.Rand) []string {
	const characters = "0123456789012345678901OlIBSZ"
	mrn := prefixes[r.IntN(len(prefixes))]
	for range 4 + r.IntN(3) {
		mrn += string(characters[r.IntN(len(characters))])
	}
	name := givenNames[r.IntN(len(givenNames))] + " " + surnames[r.IntN(len(surnames))]
	return []string{mrn, name, fmt.Sprintf("%d-%02d-%02d", 1940+r.IntN(80), 1+r.IntN(12), 1+r.IntN(28))}
}

// somePatients gives a list in which no two have the same name.
func somePatients(r *rand.Rand) (rows [][]string) {
	for len(rows) < 7 {
		if p := somePatient(r); !slices.ContainsFunc(rows, func(o []string) bool { return o[1] == p[1] }) {
			rows = append(rows, p)
		}
	}
	return rows
}

// lookAlikes each give a patient and another who is easily taken for them, and the column that picks.
var lookAlikes = []func(own, other []string) (column int){
	func(own, other []string) int {
		other[0] = own[0] + "O7"
		own[0] += "07"
		return 0
	},
	func(own, other []string) int {
		other[0] = own[0] + "14"
		own[0] += "l4"
		return 0
	},
	func(own, other []string) int { other[0] = own[0] + "0"; return 0 },
	func(own, other []string) int {
		other[0] = own[0] + "6"
		own[0] += "8"
		return 0
	},
	func(own, other []string) int {
		other[0] = own[0] + "B3"
		own[0] += "83"
		return 0
	},
	func(own, other []string) int {
		other[1] = own[1] + " Bums"
		own[1] += " Burns"
		return 1
	},
	func(own, other []string) int {
		other[1] = own[1] + " Burns"
		own[1] += " Bums"
		return 1
	},
	func(own, other []string) int {
		other[1] = "Philip " + own[1]
		own[1] = "Phil " + own[1]
		return 1
	},
	func(own, other []string) int {
		other[1] = own[1]
		other[2] = own[2]
		return 1
	},
	func(own, other []string) int {
		copy(other, own)
		other[0] += "O"
		own[0] += "0"
		return 0
	},
}

// tally counts trials. Plain ones have no look-alike, and in those with one the right row is in view half of the time.
type tally struct{ plain, plainStopped, rivalled, inView, rivalledFound, wrong int }

// tryLookAlikes paints lists in many fonts, sizes and themes, and picks a row in each as a run does.
func tryLookAlikes(t testing.TB, firstSeed, trials uint64) (sum tally) {
	ctx := t.Context()
	db := dbrig.SQLite(t)
	display := &paint.Monitor{}
	db.Run(t, "CREATE TABLE patient (id INTEGER PRIMARY KEY, mrn TEXT, name TEXT, born TEXT)")
	reader, err := connect.Open(ctx, db.URL)
	rig.Check(t, err)
	defer reader.Close()
	eyes, err := pixel.New(display)
	rig.Check(t, err)
	defer eyes.Close()
	for seed := firstSeed; seed < firstSeed+trials; seed++ {
		r := rand.New(rand.NewPCG(seed, 0))
		rows := somePatients(r)
		own := rows[0]
		column := r.IntN(2)
		rivalled := seed%2 == 1
		if rivalled {
			column = lookAlikes[r.IntN(len(lookAlikes))](own, rows[1])
		}
		db.Run(t, "DELETE FROM patient")
		for _, row := range rows {
			_, err := db.ExecContext(ctx, "INSERT INTO patient (mrn, name, born) VALUES (?, ?, ?)", row[0], row[1],
				row[2])
			rig.Check(t, err)
		}
		if rivalled && r.IntN(2) == 0 {
			rows = rows[1:]
		}
		r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		style := paint.Style{
			Font:  r.IntN(len(paint.Fonts)),
			Scale: scales[r.IntN(len(scales))],
			Dark:  r.IntN(4) == 0,
		}
		painted := paint.New(t, 800, 240, style)
		painted.Table(10, 10, append([][]string{headers}, rows...))
		if r.IntN(4) == 0 {
			paint.Compress(t, painted.RGBA, 75)
		}
		display.Show(painted)

		values := bundles.NewValues(
			map[string]bundles.Param{"key": {Type: bundles.Text}},
			map[string]string{"key": own[column]},
		)
		byKey := &contract.Contract{
			Effects: []contract.Effect{
				{Kind: contract.FieldEquals, Table: "patient", Match: contract.Match{patients[column]: {Param: "key"}}},
			},
		}
		snapshot, err := eyes.Snapshot(ctx, backends.Showing)
		rig.Check(t, err)
		screen, picked := &target.Screen{Snapshot: snapshot}, -1
		if identities, err := replay.Identities(ctx, reader, byKey, []string{"key"}, values); err == nil {
			target.Correct(screen, identities)
			want := &bundles.Target{
				Role:    backends.RoleRow,
				Column:  headers[column],
				Showing: &bundles.Value{Param: "key"},
			}
			if i, err := target.Resolve(screen, want, values); err == nil {
				top := painted.Place(0, 10, 0, 0).Min.Y
				rowHeight := painted.Place(0, 0, 0, paint.RowHeight).Dy()
				picked = (screen.Nodes[i].Bounds.Center().Y-top)/rowHeight - 1
			}
		}
		right := slices.IndexFunc(rows, func(row []string) bool { return &row[0] == &own[0] })
		count := func(n *int, when bool) {
			if when {
				*n++
			}
		}
		count(&sum.plain, !rivalled)
		count(&sum.plainStopped, !rivalled && picked < 0)
		count(&sum.rivalled, rivalled)
		count(&sum.inView, rivalled && right >= 0)
		count(&sum.rivalledFound, rivalled && picked >= 0 && picked == right)
		count(&sum.wrong, picked >= 0 && picked != right)
		if picked >= 0 && picked != right {
			t.Errorf("seed %d, %+v: took %q for %q", seed, style, rows[picked], own)
		} else if !rivalled && picked < 0 && testing.Verbose() {
			t.Logf("seed %d, %+v: stopped for %q; read %q", seed, style, own[column], screen.RecordText())
		}
	}
	return sum
}

func TestALookAlikeIsNeverTakenForTheRecordOnPixels(t *testing.T) {
	if sum := tryLookAlikes(t, 0, 40); sum.plainStopped > 1 || sum.rivalledFound == 0 {
		t.Errorf("%+v", sum)
	}
}

func BenchmarkLookAlikesOnPixels(b *testing.B) {
	sum := tryLookAlikes(b, 10_000, 600)
	b.ReportMetric(float64(sum.wrong), "wrong-records")
	b.ReportMetric(100*float64(sum.plainStopped)/float64(sum.plain), "%-stopped-with-no-look-alike")
	b.ReportMetric(100*float64(sum.rivalledFound)/float64(sum.inView), "%-found-beside-a-look-alike")
}

// BenchmarkLookAlikeSearch times the search of a table for look-alikes, beside merely reading that table.
func BenchmarkLookAlikeSearch(b *testing.B) {
	for _, rows := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			ctx := b.Context()
			db := dbrig.SQLite(b)
			db.Run(
				b,
				fmt.Sprintf(
					`CREATE TABLE patient AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
				SELECT i AS id, 'MR-' || (40000 + i) AS mrn, 'Patient ' || i AS name, '1970-01-01' AS born FROM n`,
					rows,
				),
			)
			reader, err := connect.Open(ctx, db.URL)
			rig.Check(b, err)
			defer reader.Close()
			snapshot, err := reader.Snapshot(ctx, source.Scope{Tables: []string{}})
			rig.Check(b, err)
			defer snapshot.Close()
			values := bundles.NewValues(
				map[string]bundles.Param{"key": {Type: bundles.Text}},
				map[string]string{"key": "MR-40512"},
			)
			byKey := &contract.Contract{
				Effects: []contract.Effect{
					{Kind: contract.FieldEquals, Table: "patient", Match: contract.Match{"mrn": {Param: "key"}}},
				},
			}
			for unit, work := range map[string]func() error{
				"read-ms":   func() error { return snapshot.Scan(ctx, "patient", func(verifier.Row) error { return nil }) },
				"search-ms": func() error { _, err := replay.Identities(ctx, reader, byKey, []string{"key"}, values); return err },
			} {
				times := make([]float64, 5)
				for i := range times {
					start := time.Now()
					rig.Check(b, work())
					times[i] = replay.Milliseconds(time.Since(start))
				}
				b.ReportMetric(slices.Sorted(slices.Values(times))[len(times)/2], unit)
			}
		})
	}
}
