package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/reprise/reprise/verifier/internal/reading"
)

const (
	tokenVariable        = "REPRISE_DB_TOKEN"
	tokenURLVariable     = "REPRISE_DB_TOKEN_URL"
	clientIDVariable     = "REPRISE_DB_CLIENT_ID"
	clientSecretVariable = "REPRISE_DB_CLIENT_SECRET"
	scopeVariable        = "REPRISE_DB_SCOPE"
)

// signIn holds a fixed bearer token, OAuth client credentials, or neither.
type signIn struct {
	oauth *clientcredentials.Config
	http  *http.Client

	mu    sync.Mutex
	token *oauth2.Token
}

func signInFromEnvironment(base *url.URL, client *http.Client) (*signIn, error) {
	s := &signIn{http: client}
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	tokenURL := os.Getenv(tokenURLVariable)
	id := os.Getenv(clientIDVariable)
	secret := os.Getenv(clientSecretVariable)
	switch oauth := tokenURL+id+secret != ""; {
	case token == "" && !oauth:
		return s, nil
	case token != "" && oauth:
		return nil, fmt.Errorf("set %s or %s with its client, not both", tokenVariable, tokenURLVariable)
	case !private(base):
		return nil, errors.New("credentials are not sent over plain http, except on this machine; use https")
	case token != "":
		s.token = &oauth2.Token{AccessToken: token}
		return s, nil
	}
	if endpoint, err := url.Parse(tokenURL); err != nil || !private(endpoint) || id == "" || secret == "" {
		return nil, fmt.Errorf("OAuth needs %s (https), %s and %s",
			tokenURLVariable, clientIDVariable, clientSecretVariable)
	}
	s.oauth = &clientcredentials.Config{
		TokenURL:     tokenURL,
		ClientID:     id,
		ClientSecret: secret,
		Scopes:       strings.Fields(os.Getenv(scopeVariable)),
	}
	return s, nil
}

// private reports whether nobody on the network can read what is sent to an address.
func private(u *url.URL) bool {
	return u.Scheme == "https" || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}

func (s *signIn) sign(request *http.Request) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.oauth != nil && !s.token.Valid() {
		if s.token, err = s.oauth.Token(context.WithValue(request.Context(), oauth2.HTTPClient, s.http)); err != nil {
			return fmt.Errorf("cannot sign in: %w", withoutAnswer(err))
		}
	}
	if s.token != nil {
		s.token.SetAuthHeader(request)
	}
	return nil
}

// withoutAnswer leaves out the token endpoint's answer, which may repeat the secret.
func withoutAnswer(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("the token endpoint answered %d; check %s and %s",
			refusal.Response.StatusCode, clientIDVariable, clientSecretVariable)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return reading.Cause(failure.Err)
	}
	return errors.New("the token endpoint gave no token")
}

// forget drops a token that the server turned down, and reports whether another can be had.
func (s *signIn) forget() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.oauth != nil {
		s.token = nil
	}
	return s.oauth != nil
}
