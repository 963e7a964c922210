package sqlrows_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	_ "modernc.org/sqlite"

	"github.com/reprise/reprise/internal/sqlrows"
)

var errTaken = errors.New("taken")

const addWord = "INSERT INTO words (data, initial) VALUES ($1, $2) ON CONFLICT DO NOTHING"

func newWords(t *testing.T, words ...string) sqlrows.Documents[string] {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "words.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	if _, err := db.ExecContext(t.Context(), "CREATE TABLE words (initial TEXT PRIMARY KEY, data TEXT)"); err != nil {
		t.Fatal(err)
	}
	table := sqlrows.Documents[string]{DB: db, Store: "words.db", Table: "words", Column: "data"}
	for _, word := range words {
		if err := table.Put(t.Context(), &word, errTaken, addWord, word[:1]); err != nil {
			t.Fatal(err)
		}
	}
	return table
}

func TestAQueryPicksAndOrders(t *testing.T) {
	table := newWords(t, "ash", "beech", "cedar")
	for _, c := range []struct {
		build func(*sqlrows.Query)
		want  []string
	}{
		{func(*sqlrows.Query) {}, []string{"cedar", "beech", "ash"}},
		{func(q *sqlrows.Query) { q.Limit = 1 }, []string{"cedar"}},
		{func(q *sqlrows.Query) { sqlrows.WhereIn(q, "initial", []string{}) }, []string{"cedar", "beech", "ash"}},
		{func(q *sqlrows.Query) { q.Where("initial = ?", "?") }, nil},
		{func(q *sqlrows.Query) {
			sqlrows.WhereIn(q, "initial", []string{"a", "c"})
			q.Where("initial BETWEEN ? AND ?", "a", "b")
		}, []string{"ash"}},
	} {
		q := sqlrows.Query{OrderBy: "initial DESC"}
		c.build(&q)
		found, err := table.List(t.Context(), q)
		var got []string
		for _, word := range found {
			got = append(got, *word)
		}
		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%+v: %v (-want +got)\n%s", q, err, diff)
		}
	}
}

func TestAPutThatChangesNothingIsAConflict(t *testing.T) {
	if err := newWords(t, "ash").Put(t.Context(), new("alder"), errTaken, addWord, "a"); !errors.Is(err, errTaken) {
		t.Errorf("got %v", err)
	}
}

func TestADamagedDocumentNamesItsStore(t *testing.T) {
	table := newWords(t)
	if _, err := table.DB.ExecContext(t.Context(), addWord, `"ash`, "a"); err != nil {
		t.Fatal(err)
	}
	_, err := table.List(t.Context(), sqlrows.Query{})
	if err == nil || !strings.Contains(err.Error(), "words.db is damaged") {
		t.Errorf("got %v", err)
	}
}
