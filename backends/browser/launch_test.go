package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends/browser"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/chromium"
	"github.com/reprise/reprise/test/rig/driving"
)

func TestAProfileKeepsASignInThatWouldEndWithTheBrowser(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("session"); err == nil {
			fmt.Fprint(w, "<!doctype html><h1>Welcome</h1>")
		} else if r.Method == http.MethodPost {
			http.SetCookie(w, &http.Cookie{
				Name: "session", Value: "1", HttpOnly: true, SameSite: http.SameSiteStrictMode,
			})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		} else {
			fmt.Fprint(w, "<!doctype html><form method=post><button>Sign in</button></form>")
		}
	}))
	defer server.Close()
	o := browser.Options{URL: server.URL, Browser: chromium.Program(t), Profile: t.TempDir(), Headless: true}
	first := open(t, o)
	driving.New(t, first).Do("{click: {role: button, name: Sign in}, expect: {role: heading, name: Welcome}}")
	if _, err := browser.Open(t.Context(), o); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a second browser on the profile gives %v", err)
	}
	rig.Check(t, first.Close())
	driving.New(t, open(t, o)).Do("wait_for: {role: heading, name: Welcome}")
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
