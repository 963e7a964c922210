package worklist

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
)

func TestWhatIsNoRecordIsNotEntered(t *testing.T) {
	const (
		two   = head + "Shell,2027-03-04,10\nAral,2027-03-04,20\n"
		stray = " has only one value, so it may be a heading or a note"
	)
	remarks := &bundles.Flow{
		Params: map[string]bundles.Param{"name": {Type: bundles.Text}, "remark": {Type: bundles.Text}},
	}
	for _, c := range []struct {
		content string
		flow    *bundles.Flow
		options Options
		want    string
	}{
		{two + ",,\nPrepared by Ann,,\n", payment, Options{}, "row 5" + stray},
		{two + "April,,\nEsso,2027-04-01,5\n", payment, Options{}, "row 4" + stray},
		{two + ",,0\n,,0\n", payment, Options{}, "has 2 faults"},
		{two + "Esso,,\nBP,,\n", payment, Options{KeepRows: []int{4}}, "account:Esso amount: due_date:; account:BP"},
		{head + "Esso,,\nBP,,\n", payment, Options{}, "account:Esso amount: due_date:; account:BP"},
		{"name,remark\nAda,late\nBob,\n", remarks, Options{}, "name:Ada remark:late; name:Bob remark:"},
		{"name,remark\nAda,late\n\nPage 1,\nPrinted today,\n", remarks, Options{}, "has 2 faults"},
		{"number,paid,item,price\nA,x,Tape,1\n,,Gauze,\n\nB,,,\n", invoice, Options{GroupBy: []string{"number"}}, "number:B"},
	} {
		if got := loaded(file(t, "list.csv", c.content), c.flow, c.options); !strings.Contains(got, c.want) {
			t.Errorf("%q gave %s, want %s", c.content, got, c.want)
		}
	}
}

func TestARowWithNothingToEnterIsLeftOutAndNamed(t *testing.T) {
	const content = "account,due_date,amount,Address,More\n,,,Street,Town\nAda,2027-03-04,5,Mill Lane,Ely\n,,,Ask Ann,\n"
	list, err := Load(t.Context(), file(t, "list.csv", content), payment, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if list.Len() != 1 || list.Notes[0] != "Left out with nothing to enter: rows 2 and 4." {
		t.Errorf("%d items, with the notes %q", list.Len(), list.Notes)
	}
}
