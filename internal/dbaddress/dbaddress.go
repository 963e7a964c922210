// Package dbaddress holds the rule for reaching a database: a server on another machine must prove who it is,
// unless its address says otherwise.
package dbaddress

import (
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/internal/passwords"
)

// Local reports whether a host is this machine, so that nothing sent to it crosses a network. A path is a socket's.
func Local(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() || strings.HasPrefix(host, "/")
}

// ErrPostgres stands for any fault in a PostgreSQL address, since the parser's message may quote the password.
var ErrPostgres = errors.New("the address is not like postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"or an option is wrong; percent-encode any punctuation in the password")

// Postgres checks an address. Where that leaves TLS to a server on another machine to chance, it adds
// sslmode=verify-full.
func Postgres(address string) (string, error) {
	config, err := pgconn.ParseConfig(address)
	// The driver ends a password at its first @, and would show the rest as the host.
	if err != nil || passwords.Split(address) || strings.Count(address, "@") > 1 {
		return "", ErrPostgres
	}
	hosts := append(config.Fallbacks, &pgconn.FallbackConfig{Host: config.Host, TLSConfig: config.TLSConfig})
	inClear := func(h *pgconn.FallbackConfig) bool { return !Local(h.Host) && h.TLSConfig == nil }
	_, query, hasQuery := strings.Cut(address, "?")
	options, _ := url.ParseQuery(query) // The driver has read it.
	chosen := options.Has("sslmode") || os.Getenv("PGSSLMODE") != "" || config.TLSConfig == nil
	switch {
	case chosen || !slices.ContainsFunc(hosts, inClear):
		return address, nil
	case hasQuery:
		return strings.TrimSuffix(address, "&") + "&sslmode=verify-full", nil
	}
	return address + "?sslmode=verify-full", nil
}

// PostgresAdvice says how to go on after a failure to connect that [Unproven] explains.
const PostgresAdvice = "name its certificate authority with ?sslrootcert=FILE, " +
	"or on a network that you trust add ?sslmode=prefer"

// Unproven reports whether a connection failed because the server has no certificate that is trusted, or no TLS.
func Unproven(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	// Neither driver gives its error for a server with no TLS a type.
	text := err.Error()
	return untrusted || strings.Contains(text, "server refused TLS") || strings.Contains(text, "does not support TLS")
}
