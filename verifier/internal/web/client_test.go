package web

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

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

func TestAClientSignsInWithItsKey(t *testing.T) {
	curve, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	rt.Must(t, err)
	prime, err := rsa.GenerateKey(rand.Reader, 2048)
	rt.Must(t, err)
	for method, key := range map[string]crypto.Signer{"ES384": curve, "RS384": prime} {
		used := map[string]bool{}
		var endpoint string
		endpoint = serve(t, func(w http.ResponseWriter, r *http.Request) {
			var claims jwt.RegisteredClaims
			public := func(*jwt.Token) (any, error) { return key.Public(), nil }
			token, err := jwt.ParseWithClaims(r.FormValue("client_assertion"), &claims, public,
				jwt.WithValidMethods([]string{method}), jwt.WithAudience(endpoint), jwt.WithIssuer("id"),
				jwt.WithSubject("id"), jwt.WithExpirationRequired())
			bearer := strings.HasSuffix(r.FormValue("client_assertion_type"), ":jwt-bearer")
			if err != nil || !bearer || token.Header["kid"] != "k1" || used[claims.ID] ||
				r.Header.Get("Authorization") != "" {
				t.Errorf("%s: %v, with %v", method, err, r.Form)
			}
			used[claims.ID] = true
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token": "t", "token_type": "bearer", "expires_in": 1}`)
		})
		encoded, err := x509.MarshalPKCS8PrivateKey(key)
		rt.Must(t, err)
		file := filepath.Join(t.TempDir(), "key.pem")
		rt.Must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), 0o600))
		t.Setenv(tokenURLVariable, endpoint)
		t.Setenv(clientIDVariable, "id")
		t.Setenv(clientKeyVariable, file)
		t.Setenv(keyIDVariable, "k1")
		c := client(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
			rt.Equal(t, r.Header.Get("Authorization"), "Bearer t")
		}))
		rt.Must(t, get(t, c, "a"))
		rt.Must(t, get(t, c, "b")) // The token is about to expire, so it is renewed.
		rt.Equal(t, len(used), 2)
	}
}

func TestABusyServerIsAskedAgainWhenItSays(t *testing.T) {
	var asked atomic.Int64
	var notBefore atomic.Pointer[time.Time]
	c := client(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/tomorrow" {
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		switch asked.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			notBefore.Store(new(time.Now().Add(time.Second)))
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			rt.Equal(t, time.Now().After(*notBefore.Load()), true)
		}
	}))
	rt.Must(t, get(t, c, "a"))
	rt.Equal(t, asked.Load(), 3)
	rt.WantError(t, get(t, c, "tomorrow"), "429", "#Patient,Observation")
}

// No request is made: the address is judged as text.
func TestCredentialsNeedHTTPS(t *testing.T) {
	t.Setenv(tokenVariable, "t0ken")
	_, err := signInFromEnvironment(&url.URL{Scheme: "http", Host: "api.invalid"}, nil)
	rt.WantError(t, err, "use https")
}
