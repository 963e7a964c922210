package table

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"
)

var wanted = Want{Columns: []string{"a", "b"}, Lists: map[string][]string{"lines": {"b"}}}

func parseBytes(data []byte, extension string) (*Table, error) {
	return parse(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), extension, wanted)
}

// wantWhole fails the test if some bytes read as a table in which a wanted cell is missing or is not text.
func wantWhole(t *testing.T, data []byte, extension string) {
	table, err := parseBytes(data, extension)
	if err != nil {
		return
	}
	for r := range table.Len() {
		row := table.Row(r)
		for _, name := range wanted.Columns {
			if i, ok := table.Index[name]; !ok || len(row) != len(table.Header) ||
				undecodable(row[i].Text) {
				t.Fatalf("under %q is the row %+v", table.Header, row)
			}
		}
	}
}

func FuzzDelimited(f *testing.F) {
	for _, text := range []string{
		"a,b\n1,\"x\ny\"\n",
		"\ufeffTitle\r\n\r\nA;B;\r\n5\" pipe;2;\r\nTotal;;\r\n",
		"sep=|\na|b\n---|---\n1|2",
		"\xff\xfea\x00\t\x00b\x00\r\x001\x00\t\x00",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) { wantWhole(t, data, ".csv") })
}

func FuzzJSON(f *testing.F) {
	for _, text := range []string{
		`[{"a":1,"b":null}]`,
		"{\"A\":\"x\",\"b\":true}\n{\"b\":1e3,\"a\":\"\",\"c\":{}}",
		`{"all":[{"a":1,"lines":[{"b":2},{"b":3}]},{"a":2,"lines":[]}]}`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) { wantWhole(t, data, ".json") })
}

const headerRow = `<row r="1"><c r="A1" t="str"><v>a</v></c><c r="B1" t="s"><v>0</v></c></row>`

// zipped makes a workbook of one sheet, from the source that follows its header row.
func zipped(t testing.TB, rest string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"_rels/.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Target="xl/workbook.xml" ` +
			`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>`,
		"xl/workbook.xml": `<workbook xmlns="` + mainSpace + `" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">` +
			`<sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="r1" Target="worksheets/sheet1.xml"/><Relationship Id="r2" Type="x/styles" Target="styles.xml"/>` +
			`<Relationship Id="r3" Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/></Relationships>`,
		"xl/sharedStrings.xml": `<sst xmlns="` + mainSpace + `"><si><t>b</t></si></sst>`,
		"xl/styles.xml": `<styleSheet xmlns="` + mainSpace + `">` +
			`<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="11"/></cellXfs></styleSheet>`,
		"xl/worksheets/sheet1.xml": `<worksheet xmlns="` + mainSpace + `"><sheetData>` + headerRow + rest + `</worksheet>`,
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

const mainSpace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"

// FuzzWorkbook changes a sheet's source, since a changed archive only fails its checksum.
func FuzzWorkbook(f *testing.F) {
	const dated = `<row r="2"><c r="A2" s="1"><v>46450</v></c><c r="B2" s="2"><v>1.234</v></c></row></sheetData>`
	if table, err := parseBytes(zipped(f, dated), ".xlsx"); err != nil ||
		table.Cell(0, 0).Exact != "2027-03-04" {
		f.Fatalf("the seed reads as %+v: %v", table, err)
	}
	f.Add(dated)
	f.Add(
		`<row r="2"><c r="A2" t="s"><v>0</v></c></row><row r="4" hidden="0"><c r="A4"><f>1+1</f><v>2</v></c></row></sheetData>` +
			`<mergeCells><mergeCell ref="A2:B2"/></mergeCells>`,
	)
	f.Add(`<row r="2"><c r="A2" t="s"><v>-1</v></c><c r="B2" s="-1"><v>1</v></c></row></sheetData>`)
	f.Fuzz(func(t *testing.T, rest string) { wantWhole(t, zipped(t, rest), ".xlsx") })
}
