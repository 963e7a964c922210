package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	rt "github.com/reprise/reprise/test/readertest"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func get(t *testing.T, c *Client, link string) error {
	return c.Pages(t.Context(), link, func(p *Page) (string, error) { return string(p.Body), nil })
}

func client(t *testing.T, address string) *Client {
	c, err := New(address, "application/json")
	rt.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestNothingGoesToAnotherOrigin(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other origin got a request") })
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/away":
			http.Redirect(w, r, other, http.StatusTemporaryRedirect)
		case r.Header.Get("Authorization") != "Bearer t0ken":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/link":
			fmt.Fprint(w, other)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/here", http.StatusFound)
		}
	})
	rt.WantError(t, get(t, client(t, home), "here"), "401", tokenVariable)
	t.Setenv(tokenVariable, "t0ken\n")
	c := client(t, home)
	rt.Must(t, get(t, c, "moved"))
	rt.WantError(t, get(t, c, "link"), "another origin")
	rt.WantError(t, get(t, c, "away"), "another origin")

	t.Setenv(tokenVariable, "")
	t.Setenv(tokenURLVariable, home+"/away")
	t.Setenv(clientIDVariable, "id")
	t.Setenv(clientSecretVariable, "s3cret")
	rt.WantError(t, get(t, client(t, home), "here"), "cannot sign in", "another origin")
}

func TestClientCredentials(t *testing.T) {
	var issued, valid atomic.Int64
	t.Setenv(tokenURLVariable, serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if id, secret, _ := r.BasicAuth(); id != "id" || secret != "s3cret" || r.FormValue("scope") != "system/*.read" {
			http.Error(w, `{"error": "bad secret `+secret+r.FormValue("client_secret")+`"}`, http.StatusUnauthorized)
			return
		}
		valid.Store(issued.Add(1))
		fmt.Fprintf(w, `{"access_token": "t%d", "token_type": "bearer", "expires_in": 3600}`, issued.Load())
	}))
	t.Setenv(clientIDVariable, "id")
	t.Setenv(clientSecretVariable, "s3cret")
	t.Setenv(scopeVariable, "system/*.read")
	api := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer t", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	c := client(t, api)
	rt.Must(t, get(t, c, "a"))
	rt.Must(t, get(t, c, "b"))
	rt.Equal(t, issued.Load(), 1)
	valid.Store(0) // revoked early
	rt.Must(t, get(t, c, "c"))
	rt.Equal(t, issued.Load(), 2)

	t.Setenv(clientSecretVariable, "wr0ng")
	err := get(t, client(t, api), "a")
	rt.WantError(t, err, "token endpoint answered 401")
	if strings.Contains(err.Error(), "wr0ng") {
		t.Errorf("the secret is in %q", err)
	}
}

// No request is made: the address is judged as text.
func TestCredentialsNeedHTTPS(t *testing.T) {
	t.Setenv(tokenVariable, "t0ken")
	_, err := signInFromEnvironment(&url.URL{Scheme: "http", Host: "api.invalid"}, nil)
	rt.WantError(t, err, "use https")
}
