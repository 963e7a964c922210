package browser_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends/browser"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/driving"
)

func TestASignInOutlastsTheBrowserAndNeitherItNorTypedTextIsInTheProfile(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("Wicketgate"); err == nil {
			fmt.Fprint(w, "<!doctype html><h1>Welcome</h1>")
		} else if r.Method == http.MethodPost {
			http.SetCookie(w, &http.Cookie{
				Name: "Wicketgate", Value: "ticket", HttpOnly: true, SameSite: http.SameSiteStrictMode,
			})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		} else {
			fmt.Fprint(
				w,
				`<!doctype html><form method=post action="?who=Quillfeather"><input name=name aria-label=Name><button>Sign in</button></form>`,
			)
		}
	}))
	defer server.Close()
	o := browser.Options{URL: server.URL, Browser: chromium.Program(t), Profile: t.TempDir(), Headless: true}
	first := open(t, o)
	driving.New(t, first).Do("{type: Quillfeather, into: {role: textbox, label: Name}}",
		"{click: {role: button, name: Sign in}, expect: {role: heading, name: Welcome}}")
	if _, err := browser.Open(t.Context(), o); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a second browser on the profile gives %v", err)
	}
	rig.Check(t, first.Close())
	wantNowhere(t, o.Profile, "Quillfeather", "Wicketgate")
	driving.New(t, open(t, o)).Do("wait_for: {role: heading, name: Welcome}")
}

// wantNowhere searches a folder for texts, as UTF-8 and as UTF-16.
func wantNowhere(t *testing.T, folder string, texts ...string) {
	t.Helper()
	rig.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, text := range texts {
			if strings.Contains(strings.ReplaceAll(string(content), "\x00", ""), text) {
				t.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
}

func TestALentPageIsAsItWasAndComesBack(t *testing.T) {
	t.Parallel()
	site := serve(t, map[string]string{
		"/start/": `<a href=/form target=_blank>Open</a>`,
		"/form":   `<input aria-label=Note id=note><button onclick="tell(note.value += '!')">Tell</button>`,
	})
	o := browser.Options{URL: site.URL + "/start/", Browser: chromium.Program(t), Profile: t.TempDir(), Headless: true}
	lender := open(t, o)
	s := &seat{lender, driving.New(t, lender), site, t, rig.Context(t)}
	s.Do("click: {role: link, name: Open}", "{type: Held, into: {role: textbox, label: Note}}")

	here, there := net.Pipe()
	o.Loan = &browser.Loan{Line: there, Tabs: lender.Tabs()}
	returned := make(chan error)
	go func() { returned <- lender.Lend(s.ctx, here) }()
	borrower := open(t, o)
	driving.New(t, borrower).Do("click: {role: button, name: Tell}")
	s.wantTold("Held!")
	rig.Check(t, errors.Join(borrower.Close(), <-returned))

	s.Do("click: {role: button, name: Tell}")
	s.wantTold("Held!!")
}

func TestBadOptionsAreRefused(t *testing.T) {
	notABrowser := httptest.NewServer(http.NotFoundHandler())
	defer notABrowser.Close()
	for want, o := range map[string]browser.Options{
		"needs --url":       {URL: "file:///notes.html"},
		"holds a user name": {URL: "http://nurse:hush@127.0.0.1/"},
		// This address is no loopback one, and would lead only to our own server if it were tried.
		"only on this machine": {URL: notABrowser.URL, Browser: strings.Replace(notABrowser.URL, "127.0.0.1", "0.0.0.0", 1)},
		"not a browser's":      {URL: notABrowser.URL, Browser: notABrowser.URL},
		"did not start":        {URL: notABrowser.URL, Browser: "/no/such/browser", Profile: t.TempDir()},
		"the browser ended":    {URL: notABrowser.URL, Browser: "false", Profile: t.TempDir()},
	} {
		_, err := browser.Open(t.Context(), o)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheSandboxIsOffOnlyForRoot(t *testing.T) {
	for _, root := range []bool{false, true} {
		arguments := devtools.Arguments("profile", false, root)
		if slices.Contains(arguments, "--no-sandbox") != root ||
			!slices.Contains(arguments, "--disable-background-networking") {
			t.Errorf("for root=%v the arguments are %q", root, arguments)
		}
	}
}
