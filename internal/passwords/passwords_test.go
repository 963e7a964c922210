package passwords

import (
	"net/url"
	"path"
	"strconv"
	"strings"
	"testing"
)

func TestMaskLeavesTheRestOfAMessage(t *testing.T) {
	for text, want := range map[string]string{
		`unknown command "postgres://me:a/b@c@db/x"`:   `unknown command "postgres://me:***@db/x"`,
		"open postgres:/db/x?a=1&password=p: no file":  "open postgres:/db/x?a=1&password=***: no file",
		`http://db:80/a, C:\a:b@c, me@db, password=no`: `http://db:80/a, C:\a:b@c, me@db, password=no`,
	} {
		if got := Mask(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// FuzzAddress checks that an escaped password is taken and masked, and that a bare one is never read as something else.
func FuzzAddress(f *testing.F) {
	for _, text := range []string{"plain", "12/3", "a@b", "?#", "é :%"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const mark = "Zr9m"
		escaped := (&url.URL{Scheme: "postgres", User: url.UserPassword("me", text+mark), Host: "db", Path: "x"}).String()
		if masked := Mask(strconv.Quote(escaped) + " " + path.Clean(escaped)); Split(escaped) ||
			strings.Contains(masked, mark) {
			t.Fatalf("%s is refused, or shows as %s", escaped, masked)
		}
		bare := "postgres://me:" + text + mark + "@db/x"
		if u, err := url.Parse(bare); err == nil && !Split(bare) && u.Host+u.Path+u.RawQuery+u.Fragment != "db/x" {
			t.Fatalf("%s is taken for %#v", bare, u)
		}
	})
}
