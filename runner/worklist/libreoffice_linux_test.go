package worklist

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// office is LibreOffice Calc with one country's settings.
type office struct {
	locale string
	// language is the locale's number, which the import of CSV takes.
	language int
	// lists are what people there type, by file name.
	lists map[string]string
}

const officeSettings = `<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">` +
	`<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>%s</value></prop></item></oor:items>`

// save has the office open its lists and save them in a format, all in one folder.
func (o office) save(t *testing.T, dir, format string) {
	if err := os.MkdirAll(filepath.Join(dir, "user"), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "user", "registrymodifications.xcu"), fmt.Sprintf(officeSettings, o.locale))
	// Semicolons, UTF-8, dates and currencies known as such, and formulas computed.
	filter := fmt.Sprintf("--infilter=CSV:59,34,76,1,,%d,false,true,false,false,false,0,true", o.language)
	args := []string{
		"--headless",
		"-env:UserInstallation=file://" + dir,
		filter,
		"--convert-to",
		format,
		"--outdir",
		dir,
	}
	for name, content := range o.lists {
		path := filepath.Join(dir, name+".csv")
		write(t, path, "account;due_date;amount\n"+content)
		args = append(args, path)
	}
	if output, err := exec.CommandContext(t.Context(), "soffice", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestWorkbooksThatLibreOfficeSavedAreReadRightOrRefused(t *testing.T) {
	const right = "account:Ada  & Co amount:1234.5 due_date:2027-03-04; account:Zoë amount:-2 due_date:2027-03-25"
	wants := map[string]string{
		"own":      right,
		"foreign":  "may have swapped day and month",
		"time":     "is a time",
		"failed":   "is a spreadsheet's error",
		"card":     "keeps 15 digits",
		"fraction": "percentage",
		"footnote": "may be a heading or a note",
		"average":  "since it follows one",
		"no-date":  "is a number, not a date",
	}
	for _, o := range []office{
		{"en-US", 1033, map[string]string{
			"own":      "Ada  & Co;3/4/2027;$1,234.50\nZoë;3/25/2027;-$2.00\n;;=SUM(C2:C3)\n",
			"foreign":  "Ada;04/03/2027;1\nZoë;25/03/2027;2\n",
			"fraction": "Ada;3/4/2027;15%\n",
		}},
		{"de-DE", 1031, map[string]string{
			"own":     "Ada  & Co;04.03.2027;1.234,50 €\nZoë;25.03.2027;-2,00 €\nGesamtbetrag;;=C2+C3\n",
			"foreign": "Ada;03.04.2027;1\nZoë;03/25/2027;2\n",
		}},
		{"fr-FR", 1036, map[string]string{
			"own":     "Ada  & Co;04/03/2027;1\u00a0234,5\nZoë;25/03/2027;-2\nTotal mars;;=C2+C3\n",
			"foreign": "Ada;03/04/2027;1\nZoë;03/25/2027;2\n",
		}},
	} {
		o.lists["time"] = "Ada;2027-03-04;07:30\n"
		o.lists["failed"] = "=1/0;2027-03-04;1\n"
		o.lists["card"] = "4111111111111111;2027-03-04;1\n"
		o.lists["footnote"] = "Ada;2027-03-04;1\n;;\nPrepared by Bob;;\n"
		o.lists["average"] = "Ada;2027-03-04;1\nBob;2027-03-04;3\nTotal;;=C2+C3\nMean;;=C4/2\n"
		o.lists["no-date"] = "Ada;1899-12-30;1\n"
		dir := t.TempDir()
		for _, format := range []string{"xlsx", "ods"} {
			o.save(t, dir, format)
			for name := range o.lists {
				got := loaded(filepath.Join(dir, name+"."+format), payment, Options{})
				if !strings.Contains(got, wants[name]) || name == "own" && got != right {
					t.Errorf("%s, %s.%s: got %s, want %s", o.locale, name, format, got, wants[name])
				}
			}
		}
	}
}
