package worklist

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestATotalIsKnownByItsArithmetic(t *testing.T) {
	const (
		two     = head + "Shell,2027-03-04,10\nAral,2027-03-04,20\n"
		four    = two + "Esso,2027-03-04,\"1,000.25\"\nBP,2027-03-04,4\n"
		twoRows = "account:Shell amount:10 due_date:2027-03-04; account:Aral amount:20 due_date:2027-03-04"
	)
	for _, c := range []struct {
		content string
		// items is how many are read, or else fault is what is said.
		items int
		fault string
	}{
		{content: two + ",,30\n", items: 2},
		{content: two + "Total March,,30\n", items: 2},
		{content: two + "Gesamtbetrag,,30.00\n", items: 2},
		{content: two + "Total (EUR),,2\n", items: 2},
		{content: four + "Σύνολο,,\"1,034.26\"\n", items: 4},
		{content: two + "Subtotal,,30\nEsso,2027-03-04,5\nSubtotal,,5\nTotal,,35\n", items: 3},
		{content: two + "Esso,2027-03-04,30\n", items: 3},
		{content: two + "Total,2027-03-04,45\n", items: 3},
		{content: two + "Esso,,31\n", items: 3},
		{content: two + "Esso,,30\n", fault: "row 4 looks like a total, since it is the sum"},
		{content: two + "Total,2027-03-04,30\n", fault: "row 4 looks like a total, since it is the sum"},
		{content: four + "Jet,2027-03-31,1034.25\n", fault: "--keep-row 6"},
		{content: two + "Total,,45\n", fault: "row 4 looks like a total, but is not the sum"},
		{content: head + "March,,30\n" + two[len(head):], fault: "row 2 looks like a total, since it is the sum of the rows below"},
		{content: two + "Total,,30\nAverage,,15\n", fault: "row 5 looks like a total, since it follows one"},
		{content: head + "Shell,2027-03-04,10\n,,10\n", fault: "row 3 looks like a total"},
		{content: head + "Total,,30\n" + two[len(head):], fault: "row 2 looks like a total"},
	} {
		list, err := Load(t.Context(), file(t, "list.csv", c.content), payment, Options{})
		switch {
		case c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)):
			t.Errorf("%q gave the error %v, want %s", c.content, err, c.fault)
		case c.fault == "" && (err != nil || list.Len() != c.items):
			t.Errorf(
				"%q gave %s, want %d items",
				c.content,
				loaded(file(t, "l.csv", c.content), payment, Options{}),
				c.items,
			)
		}
	}
	kept := loaded(file(t, "list.csv", two+"Total,,45\n"), payment, Options{KeepRows: []int{4}})
	if want := twoRows + "; account:Total amount:45 due_date:"; kept != want {
		t.Errorf("with the row kept: %s", kept)
	}
}

func TestNoRecordIsDroppedAndNoTotalIsEntered(t *testing.T) {
	path := file(t, "list.csv", "")
	rapid.Check(t, func(r *rapid.T) {
		cents := rapid.SliceOfN(rapid.IntRange(1, 500_000), 2, 12).Draw(r, "cents")
		content, sum := head, 0
		for i, amount := range cents {
			payee := rapid.SampledFrom([]string{"Shell", "Total", "Sum Ting"}).Draw(r, fmt.Sprint("payee", i))
			content += fmt.Sprintf("%s,2027-03-04,%d.%02d\n", payee, amount/100, amount%100)
			sum += amount
		}
		if rapid.Bool().Draw(r, "totalled") {
			label := rapid.SampledFrom([]string{"", "Total", "March", "Yekûn"}).Draw(r, "label")
			content += fmt.Sprintf("%s,,%d.%02d\n", label, sum/100, sum%100)
		}
		write(t, path, content)
		list, err := Load(t.Context(), path, payment, Options{})
		if err == nil && list.Len() != len(cents) ||
			err != nil && !strings.Contains(err.Error(), "looks like a total") {
			r.Fatalf("%q gave %s", content, loaded(path, payment, Options{}))
		}
	})
}
