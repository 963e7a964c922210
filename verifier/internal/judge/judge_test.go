package judge

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// tables is a snapshot of rows in memory, each table keyed by id.
type tables struct {
	source.Snapshot
	rows map[string][]source.Row
}

var catalog = &source.Catalog{Tables: map[string]*source.Table{
	"visit": {Name: "visit", Key: []string{"id"}},
	"bill":  {Name: "bill", Key: []string{"id"}},
}}

func (tables) Catalog(context.Context) (*source.Catalog, error) { return catalog, nil }

func (s tables) Find(_ context.Context, table string, where source.Row, _ int) ([]source.Row, error) {
	return slices.DeleteFunc(slices.Clone(s.rows[table]), func(row source.Row) bool { return !row.Holds(where) }), nil
}

func text(s string) source.Value { return source.Value{Kind: source.Text, Text: s} }

// adding is a window in which rows were added to an empty database, each given as "TABLE NOTE".
func adding(rows ...string) Window {
	after := tables{rows: map[string][]source.Row{}}
	diff := &source.Diff{}
	for i, spelt := range rows {
		table, note, _ := strings.Cut(spelt, " ")
		row := source.Row{"id": text(strconv.Itoa(i) + "%s"), "note": text(note)}
		after.rows[table] = append(after.rows[table], row)
		diff.Changes = append(diff.Changes, source.Change{Table: table, After: row})
	}
	return Window{Before: tables{}, After: after, Diff: diff}
}

// visit is a write that adds a visit with a note, as many times as it has effects, and nothing else.
func visit(note string, effects int) Write {
	effect := contract.Effect{
		Kind:  contract.RecordWritten,
		Table: "visit",
		Match: contract.Match{"note": {Param: "note"}},
	}
	c := &contract.Contract{Effects: slices.Repeat([]contract.Effect{effect}, effects)}
	c.Frame.Database = &contract.Guard{}
	return Write{Contract: c, Params: contract.Params{Values: source.Row{"note": text(note)}}, Sent: true}
}

// outcomes judges some writes together, and gives each one's first cause.
func outcomes(t rapid.TB, window Window, writes ...Write) []string {
	group := Together(context.Background(), window, writes)
	group.AssignFaults(context.Background())
	var all []string
	for i := range writes {
		j, err := group.Judgement(i)
		switch {
		case err != nil:
			t.Fatal(err)
		case j.Clean():
			all = append(all, "clean")
		case group.SharesBlame(i):
			all = append(all, "shared")
		default:
			all = append(all, string(j.Reasons()[0].Cause))
		}
	}
	return all
}

func TestOneEffectsRecordIsNoCopyOfAnothers(t *testing.T) {
	for rows, want := range map[int]string{1: "missing_record", 2: "clean", 3: "duplicate"} {
		window := adding(slices.Repeat([]string{"visit a"}, rows)...)
		if got := outcomes(t, window, visit("a", 2)); got[0] != want {
			t.Errorf("%d rows: got %s, want %s", rows, got[0], want)
		}
	}
}

func TestWritesThatOverlap(t *testing.T) {
	for _, c := range []struct {
		rows         []string
		second, want string
	}{
		{[]string{"visit b", "visit a"}, "b", "clean clean"},
		{[]string{"visit a"}, "a", "clean missing_record"},
		{[]string{"visit a", "visit x"}, "b", "clean wrong_value"},
		{[]string{"visit a", "visit b", "visit b"}, "b", "clean duplicate"},
		{[]string{"visit a", "visit b", "bill x"}, "b", "shared shared"},
	} {
		got := outcomes(t, adding(c.rows...), visit("a", 1), visit(c.second, 1))
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %s, want %s", c.rows, got, c.want)
		}
	}
}

func TestWritesAreAllCleanOnlyWhenExactlyTheirRowsWereAdded(t *testing.T) {
	note := rapid.SampledFrom([]string{"a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		asked := rapid.SliceOfN(note, 1, 3).Draw(t, "asked")
		saved := rapid.OneOf(rapid.Permutation(asked), rapid.SliceOfN(note, 0, 4)).Draw(t, "saved")
		var writes []Write
		for _, note := range asked {
			writes = append(writes, visit(note, 1))
		}
		var rows []string
		for _, note := range saved {
			rows = append(rows, "visit "+note)
		}
		got := outcomes(t, adding(rows...), writes...)
		clean := slices.Equal(got, slices.Repeat([]string{"clean"}, len(asked)))
		exact := slices.Equal(slices.Sorted(slices.Values(asked)), slices.Sorted(slices.Values(saved)))
		if clean != exact {
			t.Fatalf("got %s", got)
		}
	})
}

func TestAKeyIsWordedAsItIs(t *testing.T) {
	j, err := judgeOne(t.Context(), adding("visit a", "visit a"), visit("a", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := j.Result().Summary(); got != `It was saved twice: visit has a second copy (id "1%s").` {
		t.Error(got)
	}
}
