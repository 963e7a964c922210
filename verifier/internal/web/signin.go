package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/reprise/reprise/internal/dbaddress"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/verifier/internal/reading"
)

const (
	tokenVariable        = "REPRISE_DB_TOKEN"
	tokenURLVariable     = "REPRISE_DB_TOKEN_URL"
	clientIDVariable     = "REPRISE_DB_CLIENT_ID"
	clientSecretVariable = "REPRISE_DB_CLIENT_SECRET"
	clientKeyVariable    = "REPRISE_DB_CLIENT_KEY"
	keyIDVariable        = "REPRISE_DB_KEY_ID"
	scopeVariable        = "REPRISE_DB_SCOPE"
)

// signIn holds a fixed bearer token, OAuth client credentials, or neither.
type signIn struct {
	oauth *clientcredentials.Config
	// key is set for a client that has one in place of a secret.
	key  *clientKey
	http *http.Client

	mu    sync.Mutex
	token *oauth2.Token
}

func signInFromEnvironment(base *url.URL, client *http.Client) (*signIn, error) {
	s := &signIn{http: client}
	var secrets environ.Secrets
	token := strings.TrimSpace(secrets.Get(tokenVariable))
	tokenURL := os.Getenv(tokenURLVariable)
	id := os.Getenv(clientIDVariable)
	secret := secrets.Get(clientSecretVariable)
	keyFile := os.Getenv(clientKeyVariable)
	switch oauth := tokenURL+id+secret+keyFile != ""; {
	case secrets.Err != nil:
		return nil, secrets.Err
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
	endpoint, err := url.Parse(tokenURL)
	if err != nil || !private(endpoint) || id == "" || (secret == "") == (keyFile == "") {
		return nil, fmt.Errorf("OAuth needs %s (https), %s, and either %s or %s",
			tokenURLVariable, clientIDVariable, clientSecretVariable, clientKeyVariable)
	}
	s.oauth = &clientcredentials.Config{
		TokenURL:     tokenURL,
		ClientID:     id,
		ClientSecret: secret,
		Scopes:       strings.Fields(os.Getenv(scopeVariable)),
	}
	if keyFile == "" {
		return s, nil
	}
	keyID := os.Getenv(keyIDVariable)
	if keyID == "" {
		return nil, fmt.Errorf(
			"%s needs %s, the kid under which the server knows the key",
			clientKeyVariable,
			keyIDVariable,
		)
	}
	if s.key, err = readClientKey(keyFile, keyID); err != nil {
		return nil, fmt.Errorf("%s: %w", clientKeyVariable, err)
	}
	s.oauth.AuthStyle = oauth2.AuthStyleInParams
	return s, nil
}

// private reports whether nobody on the network can read what is sent to an address.
func private(u *url.URL) bool {
	return u.Scheme == "https" || dbaddress.Local(u.Hostname())
}

func (s *signIn) sign(request *http.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.oauth != nil && !s.token.Valid() {
		if err := s.renew(request.Context()); err != nil {
			return fmt.Errorf("cannot sign in: %w", err)
		}
	}
	if s.token != nil {
		s.token.SetAuthHeader(request)
	}
	return nil
}

// renew needs s.mu.
func (s *signIn) renew(ctx context.Context) (err error) {
	if s.key != nil {
		if s.oauth.EndpointParams, err = s.key.assertion(s.oauth.ClientID, s.oauth.TokenURL); err != nil {
			return err
		}
	}
	if s.token, err = s.oauth.Token(context.WithValue(ctx, oauth2.HTTPClient, s.http)); err != nil {
		return withoutAnswer(err)
	}
	return nil
}

// withoutAnswer leaves out the token endpoint's answer, which may repeat the secret.
func withoutAnswer(err error) error {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("the token endpoint answered %d; check %s and the client's secret or key",
			refusal.Response.StatusCode, clientIDVariable)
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
