package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"

	driver "github.com/go-sql-driver/mysql"

	"github.com/reprise/reprise/internal/boundedfile"
	"github.com/reprise/reprise/internal/dbaddress"
	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/verifier/internal/reading"
)

var errAddress = errors.New("the address is not like mysql://USER:PASSWORD@HOST:PORT/DATABASE; " +
	"percent-encode any punctuation in the password")

const tlsAdvice = "name its certificate authority with ?tls-ca=FILE, or on a network that you trust add ?tls=preferred"

func configure(address string) (*driver.Config, error) {
	u, err := url.Parse(address)
	if err != nil || len(u.Path) < 2 || u.Host == "" || passwords.Split(address) {
		return nil, errAddress
	}
	config := driver.NewConfig()
	config.User = u.User.Username()
	config.DBName = u.Path[1:]
	config.Passwd, _ = u.User.Password()
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config.TLSConfig = "true"
	if dbaddress.Local(u.Hostname()) || u.Query().Has("socket") {
		config.TLSConfig = "preferred"
	}
	config.Logger = &driver.NopLogger{}
	for option, values := range u.Query() {
		switch option {
		case "tls":
			config.TLSConfig = values[0]
		case "tls-ca":
			if config.TLS, err = trusting(values[0], u.Hostname()); err != nil {
				return nil, err
			}
		case "socket":
			config.Net = "unix"
			config.Addr = values[0]
		default:
			return nil, errors.New("the only options of a mysql:// address are tls, tls-ca and socket")
		}
	}
	// The empty sql_mode keeps CHAR unpadded and backquotes as the only quotes for names.
	config.Params = map[string]string{
		"time_zone":         "'+00:00'",
		"sql_mode":          "''",
		"lock_wait_timeout": "1",
		"sql_select_limit":  "18446744073709551615",
		"wait_timeout":      fmt.Sprint(reading.SnapshotLife.Seconds()),
	}
	return config, config.Apply(driver.Charset("utf8mb4", ""))
}

// maxAuthorities is many times a file of all public certificate authorities.
const maxAuthorities = 4 << 20

// trusting demands a certificate for a host from one of the authorities in a PEM file.
func trusting(path, host string) (*tls.Config, error) {
	certificates, err := boundedfile.Read(path, maxAuthorities)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return &tls.Config{RootCAs: roots, ServerName: host}, nil
}
