package worklist

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// BenchmarkLoad reads and checks a list of each kind.
func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{100, 100_000} {
		var csv, jsonl strings.Builder
		csv.WriteString("Account;Due date;Amount;Note\n")
		rows := [][]any{{"Account", "Due date", "Amount", "Note"}}
		for i := range n {
			day := time.Date(2027, 1, 1+i%300, 0, 0, 0, 0, time.UTC)
			fmt.Fprintf(&csv, "A-%06d;%s;1.%03d,%02d;\"Rent; unit %d\"\n",
				i, day.Format("02/01/2006"), i%1000, i%100, i)
			fmt.Fprintf(&jsonl,
				`{"account": "A-%06d", "due_date": %q, "amount": 1%03d.%02d, "note": "Rent; unit %d"}`+"\n", i,
				day.Format(time.DateOnly), i%1000, i%100, i)
			rows = append(rows, []any{
				fmt.Sprintf("A-%06d", i), day, 1000 + float64(i%100000)/100, fmt.Sprint("Rent; unit ", i),
			})
		}
		book := workbook(b, rows, func(*excelize.File) error { return nil })
		for _, path := range []string{file(b, "list.csv", csv.String()), file(b, "list.jsonl", jsonl.String()), book} {
			b.Run(fmt.Sprint(path[strings.LastIndex(path, ".")+1:], "/", n), func(b *testing.B) {
				for b.Loop() {
					if list, err := Load(b.Context(), path, payment, Options{}); err != nil || list.Len() != n {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
