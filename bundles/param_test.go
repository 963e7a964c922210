package bundles

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestValuesAreCheckedAndTypedAsTheApplicationWritesThem(t *testing.T) {
	british, comma := Param{Type: Date, Format: "DD/MM/YYYY"}, Param{Type: Number, Format: DecimalComma}
	for _, c := range []struct {
		param        Param
		given, typed string // typed starts with ! for a refusal
	}{
		{british, "2027-03-04", "04/03/2027"},
		{british, "04/03/2027", "04/03/2027"},
		{british, "2027-02-30", "!not a date"},
		{british, "", ""},
		{Param{Type: Date}, "03/04/2027", "!not a date"},
		{Param{Type: Date, Format: "MM/DD/YY"}, "1954-06-01", "!lose the century"},
		{comma, "12.50", "12,50"},
		{comma, "12,50", "12,50"},
		{Param{Type: Number}, "1,234", "!not a number"},
		{Param{Type: Number}, "1e3", "!not a number"},
		{Param{Type: Text}, "007", "007"},
		{Param{Type: Text}, "a\nb", "!line break"},
		{Param{Type: Text, Multiline: true}, "a\r\nb", "a\nb"},
		{Param{Type: Text, Multiline: true}, "a\tb", "!tab"},
		{Param{Type: Text}, "a\x1b[2J", "!control character"},
		{Param{Type: Text}, "caf\xe9", "!UTF-8"},
		{Param{Type: Text}, strings.Repeat("x", MaxValue+1), "!longer than"},
		{Param{Type: Choice, Choices: []string{"Lab work"}}, "lab WORK", "Lab work"},
		{Param{Type: Choice, Choices: []string{"Lab work"}}, "Lab", "!not one of"},
		{Param{Type: Boolean}, "Yes", "true"},
		{Param{Type: Boolean}, "maybe", "!neither"},
	} {
		value, err := c.param.Parse(c.given)
		if refusal, ok := strings.CutPrefix(c.typed, "!"); ok {
			if !strings.Contains(fmt.Sprint(err), refusal) {
				t.Errorf("%v %.20q: got %v, want a refusal with %q", c.param, c.given, err, refusal)
			}
		} else if got := c.param.write(value); err != nil || got != c.typed {
			t.Errorf("%v %q: got %q, %v; want %q", c.param, c.given, got, err, c.typed)
		}
	}
}

func TestAReformattedFieldIsComparedByValue(t *testing.T) {
	american := Param{Type: Date, Format: "MM/DD/YY"}
	for _, c := range []struct {
		param        Param
		value, shown string
		same         bool
	}{
		{Param{Type: Number}, "1234.5", "$1,234.50", true},
		{Param{Type: Number}, "1234.5", "1,234.51", false},
		{Param{Type: Number}, "125", "12,5", false},
		{Param{Type: Number}, "-5", "5", false},
		{Param{Type: Number, Format: DecimalComma}, "1234.5", "1.234,50 €", true},
		{american, "2027-03-04", "3/4/2027", true},
		{american, "2027-03-04", "4 March 2027", true},
		{american, "2027-03-04", "04/03/2027", false},
		{Param{Type: Text}, "007", "7", false},
		{Param{Type: Text}, "Zoë", "Zoe\u0308", true},
		{Param{Type: Text}, "Phil", "phil", false},
	} {
		if got := c.param.Same(c.value, c.shown); got != c.same {
			t.Errorf("%v: %q against %q is %v", c.param, c.value, c.shown, got)
		}
	}
}

func TestADateIsTheSameAsItselfAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Param{
			Type: Date,
			Format: rapid.SampledFrom([]string{"", "DD.MM.YYYY", "M/D/YYYY", "DD/MM/YY", "D MMM YYYY", "YYYYMMDD"}).
				Draw(t, "format"),
		}
		day := func(label string) string {
			return time.Date(2027, 1, rapid.IntRange(1, 400).Draw(t, label), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		}
		a := day("a")
		b := day("b")
		if p.Same(a, p.write(b)) != (a == b) {
			t.Fatalf("%s against %s", a, p.write(b))
		}
	})
}

func TestNoParameterHasADefault(t *testing.T) {
	row := Step{Click: &Target{Role: "row", Showing: &Value{Param: "mrn"}}}
	flow := Flow{Params: map[string]Param{"mrn": {Type: Text}, "password": {Type: Secret}}, Steps: []Step{row}}
	env := map[string]string{}
	bind := func(given map[string]string) string {
		values, err := flow.Bind(given, func(name string) string { return env[name] })
		return fmt.Sprint(values, err)
	}
	want := func(got, part string) {
		t.Helper()
		if !strings.Contains(got, part) || strings.Contains(got, "hunter2") {
			t.Errorf("got %q, want %q and no secret", got, part)
		}
	}
	want(bind(nil), "no value for mrn")
	want(bind(map[string]string{"mrn": "A"}), "set the environment variable REPRISE_SECRET_PASSWORD")
	env["REPRISE_SECRET_PASSWORD"] = "hunter2"
	want(bind(map[string]string{"mrn": "A", "password": "hunter2"}), "password is a secret")
	want(bind(map[string]string{"mrn": " "}), "cannot be empty")
	want(bind(map[string]string{"mrn": "A"}), "map[mrn:A] <nil>")
}
