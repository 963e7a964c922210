package file

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/verifier/source"
)

func newFolder(t *testing.T) (*Reader, func(name, content string)) {
	r, err := Open(t.TempDir())
	rt.Must(t, err)
	return r, func(name, content string) {
		path := filepath.Join(r.dir, name)
		rt.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		rt.Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func TestTheWholeFolder(t *testing.T) {
	r, write := newFolder(t)
	write("orders[1].csv", "id,item\n1,tea\n")
	write("out/a.pdf", "a")
	rt.Want(t, rt.Across(t, r, func() { write("out/a.pdf", "a") }))
	rt.Want(
		t,
		rt.Across(t, r, func() {
			write("orders[1].csv", "id,item\n1,Tea\n")
			write("out/a.pdf", "b")
			write("log.jsonl", "{\"n\": 1}\n{\"n\": 1}\n")
		}),
		`~orders[1].csv item="tea">"Tea"`,
		"+log.jsonl n=1",
		"+log.jsonl n=1",
		`+files name="log.jsonl" path="log.jsonl"`,
		"~files sha256=0xca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb>0x3e23e8160039594a33894f6564e1b1348bbd7a0088d42c4acb73eeaed59c009d",
	)
	rt.Want(t, rt.Across(t, r, func() { write("out/a.pdf", "c"); write("bad.json", "{") }, "out/a.pdf", "bad.json"))
	rt.Equal(t, len(rt.Across(t, r, func() { write("empty.csv", "") }, "bad.json").Changes), 1)
}

func named(t *testing.T, r *Reader, table string) (source.Snapshot, error) {
	return r.Snapshot(t.Context(), source.Scope{Tables: []string{table}})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	r, write := newFolder(t)
	write("in/plain.csv", "name,n\nZoë,1\n")
	write("in/excel.csv", "\ufeffname;n\r\n\"Zoë\";1,5\r\n")
	write("in/unicode.csv", "\xff\xfen\x00a\x00m\x00e\x00\t\x00n\x00\n\x00Z\x00o\x00\xeb\x00\t\x002\x00")
	s, err := named(t, r, "in/*.csv")
	rt.Must(t, err)
	rt.Equal(t, rt.Column(t, s, "in/*.csv", "n", source.Row{"name": rt.Text("Zoë")}), []string{"1", "1,5", "2"})
	s, err = named(t, r, "not/yet.json")
	rt.Must(t, err)
	rt.Equal(t, rt.Column(t, s, "not/yet.json", "n", nil), nil)
}

func TestRefusals(t *testing.T) {
	r, write := newFolder(t)
	outside, writeOutside := newFolder(t)
	writeOutside("secret.csv", "a\n1\n")
	rt.Must(t, os.Symlink(filepath.Join(outside.dir, "secret.csv"), filepath.Join(r.dir, "link.csv")))
	write("latin.csv", "name\nZo\xeb\n")
	write("twice.csv", "a,a\n1,2\n")
	write("short.csv", "a,b\n1\n")
	write("cut.json", `[{"a": 1}`)
	for table, fault := range map[string]string{
		"../secret.csv": "inside the folder", "link.csv": "escapes", "a.pdf": "a table is", "latin.csv": "not UTF-8",
		"twice.csv": "two columns", "short.csv": "line 2", "cut.json": "damaged",
	} {
		_, err := named(t, r, table)
		rt.WantError(t, err, table, fault)
	}
}

func TestADocumentsElementsAreTables(t *testing.T) {
	folder, write := newFolder(t)
	const book = `<?xml version="1.0" encoding="ISO-8859-1"?><book><payee key="1" name="Zo` + "\xeb" + `"/>
		<order id="7"><code>007</code><line sum="1"/></order>%s</book>`
	write("book.any", fmt.Sprintf(book, ""))
	r, err := Open(filepath.Join(folder.dir, "book.any"))
	rt.Must(t, err)
	rt.Want(t, rt.Across(t, r, func() {
		write("book.any~", "a backup")
		write(
			"book.any",
			fmt.Sprintf(book, `<order id="8"><code>008</code><line sum="-42.350000000000001" tax="A"/></order>`),
		)
	}), `+line _parent=8 sum=-42.35 tax="A"`, `+order code="008" id=8`)
	s, err := named(t, r, "payee")
	rt.Must(t, err)
	rt.Equal(t, rt.Column(t, s, "payee", "name", nil), []string{"Zoë"})

	for content, fault := range map[string]string{
		"<book><order>":                   "not a whole XML document",
		"":                                "not a whole XML document",
		strings.Repeat("<a>", maxDepth+1): "levels",
	} {
		write("book.any", content)
		_, err := named(t, r, "order")
		rt.WantError(t, err, "book.any", fault)
	}
}
