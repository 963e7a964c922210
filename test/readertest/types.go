package readertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/verifier/source"
)

// Step is the smallest change of a value of some type, both sides as SQL. When
// Spelt is set, it is the canonical spelling of From.
type Step struct{ Type, From, To, Spelt string }

// Steps checks that each step is seen, that writing the same value again is not,
// and that a stored value finds its own row.
func (e Engine) Steps(t *testing.T, setup string, steps []Step) {
	var create, same, change []string
	for i, s := range steps {
		create = append(
			create,
			fmt.Sprintf(
				"CREATE TABLE t%[1]d (id int PRIMARY KEY, v %s); INSERT INTO t%[1]d (id, v) VALUES (1, %[3]s), (2, NULL)",
				i,
				s.Type,
				s.From,
			),
		)
		same = append(
			same,
			fmt.Sprintf("DELETE FROM t%[1]d; INSERT INTO t%[1]d (id, v) VALUES (2, NULL), (1, %s)", i, s.From),
		)
		change = append(change, fmt.Sprintf("UPDATE t%d SET v = %s WHERE id = 1", i, s.To))
	}
	db, r := e.New(t, setup+strings.Join(create, ";"))
	Want(t, Across(t, r, func() { db.Run(t, strings.Join(same, ";")) }))
	before := Take(t, r)
	seen := map[string]source.Change{}
	for _, c := range Across(t, r, func() { db.Run(t, strings.Join(change, ";")) }).Changes {
		seen[c.Table] = c
	}
	for i, s := range steps {
		t.Run(s.Type, func(t *testing.T) {
			table := fmt.Sprint("t", i)
			Equal(t, seen[table].Columns(), []string{"v"})
			was := seen[table].Before["v"]
			if s.Spelt != "" {
				Equal(t, string(was.Kind)+" "+was.Text, s.Spelt)
			}
			Equal(t, Column(t, before, table, "id", source.Row{"v": Text(was.Text)}), []string{"1"})
			Equal(t, Column(t, before, table, "id", source.Row{"v": {}}), []string{"2"})
			Equal(t, Column(t, before, table, "id", source.Row{"v": Text("no such 😀")}), nil)
		})
	}
}
