package table

import (
	"fmt"
	"strings"
	"testing"
)

func TestOversizedFilesAreRefusedByName(t *testing.T) {
	numbered := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i+2)
		}
		return text.String()
	}
	for _, c := range []struct{ extension, content, want string }{
		{".csv", strings.Repeat(",", MaxLine+1), "a line of more than 1 MB"},
		{".csv", "a,b" + strings.Repeat(",c", MaxColumns), "more than 2000 columns"},
		{".csv", "a,b" + strings.Repeat(",", 1998) + strings.Repeat("\n1,2", MaxCells/1000), "more than 30000000 cells"},
		{".json", strings.Repeat(`{"a":`, 1<<20), "exceeded max depth"},
		{".json", strings.Repeat("{}", MaxRows+1), "more than 1000000 rows"},
		{".json", "{" + numbered(`"k%d":1,`, MaxColumns+1), "more than 2000 different keys"},
		{".xlsx", string(zipped(t, strings.Repeat(" ", 33<<20))), "unpacks to more than 32 MB"},
		{".xlsx", string(zipped(t, strings.Repeat("<x>", 1<<20))), "nested more than 1000 deep"},
		{".xlsx", string(zipped(t, `<row r="2000000000"><c><v>1</v></c></row></sheetData>`)), "outside any sheet"},
	} {
		_, err := parseBytes([]byte(c.content), c.extension)
		if err == nil || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 200 {
			t.Errorf("want %q, got %.300v", c.want, err)
		}
	}
}
