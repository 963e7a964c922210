package web

import (
	"crypto"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/reprise/reprise/internal/boundedfile"
)

// clientKey proves who a client is by a signed JWT, as SMART Backend Services demands.
type clientKey struct {
	id     string
	key    crypto.Signer
	method jwt.SigningMethod
}

const (
	maxKeyFile = 1 << 20
	// assertionLife is under the five minutes that SMART allows, also when the clocks differ a little.
	assertionLife = 4 * time.Minute
)

// readClientKey reads a PEM file with one of the two kinds of key that every SMART server takes.
func readClientKey(path, id string) (*clientKey, error) {
	content, err := boundedfile.Read(path, maxKeyFile)
	if err != nil {
		return nil, errors.New("its file cannot be read") // The variable may hold the key itself by mistake.
	}
	if key, err := jwt.ParseRSAPrivateKeyFromPEM(content); err == nil {
		return &clientKey{id: id, key: key, method: jwt.SigningMethodRS384}, nil
	}
	key, err := jwt.ParseECPrivateKeyFromPEM(content)
	if err != nil || key.Params().BitSize != jwt.SigningMethodES384.CurveBits {
		return nil, errors.New("its file holds no RSA or P-384 private key in PEM form")
	}
	return &clientKey{id: id, key: key, method: jwt.SigningMethodES384}, nil
}

// assertion gives the form values for one request to a token endpoint.
func (k *clientKey) assertion(client, endpoint string) (url.Values, error) {
	token := jwt.NewWithClaims(k.method, jwt.MapClaims{
		"iss": client,
		"sub": client,
		"aud": endpoint,
		"exp": time.Now().Add(assertionLife).Unix(),
		"jti": rand.Text(),
	})
	token.Header["kid"] = k.id
	signed, err := token.SignedString(k.key)
	if err != nil {
		return nil, fmt.Errorf("signing with the client's key: %w", err)
	}
	return url.Values{
		"client_assertion_type": {"urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
		"client_assertion":      {signed},
	}, nil
}
