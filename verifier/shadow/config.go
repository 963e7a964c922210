package shadow

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/source"
)

const (
	configVersion = 1
	maxHoldMS     = 60_000
	maxRecheckS   = 7 * 24 * 3600
)

// Config says what to watch.
type Config struct {
	Version int `yaml:"version"`
	// Upstream is the application. Its path, which is never added to a request, is a FHIR server's base.
	Upstream string `yaml:"upstream"`
	Listen   string `yaml:"listen"`
	// RewriteHost puts upstream's name in the Host header, for a server that needs it.
	RewriteHost bool    `yaml:"rewrite_host"`
	HoldMS      int     `yaml:"hold_ms"`
	RecheckS    float64 `yaml:"recheck_s"`
	Routes      []Route `yaml:"routes"`
	FHIR        FHIR    `yaml:"fhir"`

	upstream *url.URL
	// frame judges a write that has no contract. It allows what any contract allows.
	frame *verifier.Contract
	quiet time.Duration
}

// FHIR completes the contracts that are built from FHIR requests.
type FHIR struct {
	AllowTables []verifier.Allowance `yaml:"allow_tables"`
	TimeoutS    float64              `yaml:"timeout_s"`
}

// Load reads a configuration and the contracts that it names.
func Load(path string) (*Config, error) {
	data, err := strictyaml.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &Config{Listen: "127.0.0.1:8787", HoldMS: 2000, RecheckS: 300}
	doc, err := strictyaml.Decode(path, data, c)
	if err != nil {
		return nil, err
	}
	c.upstream, err = url.Parse(c.Upstream)
	listen, listenErr := netip.ParseAddrPort(c.Listen)
	switch u := c.upstream; {
	case c.Version != configVersion:
		return nil, doc.Errorf("version", "this Reprise reads `version: %d`", configVersion)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, doc.Errorf("upstream", "upstream is the application's address, such as http://127.0.0.1:8080")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, doc.Errorf(
			"upstream",
			"upstream takes no account, query or fragment; the agent's own requests carry its credentials",
		)
	case listenErr != nil || !listen.Addr().IsLoopback():
		return nil, doc.Errorf("listen", "listen is an address on this machine only, such as 127.0.0.1:8787")
	case hostPort(u) == c.Listen || hostPort(u) == fmt.Sprint("localhost:", listen.Port()):
		return nil, doc.Errorf("upstream", "upstream is the address that shadow mode itself listens at")
	case c.HoldMS < 1 || c.HoldMS > maxHoldMS:
		return nil, doc.Errorf("hold_ms", "hold_ms must be between 1 and %d", maxHoldMS)
	case !(c.RecheckS >= 0 && c.RecheckS <= maxRecheckS):
		return nil, doc.Errorf("recheck_s", "recheck_s must be between 0, for no recheck, and a week")
	}
	if err := c.checkFHIR(); err != nil {
		return nil, doc.Errorf("fhir", "%v", err)
	}
	return c, c.loadRoutes(path, doc)
}

// checkFHIR has the contract parser validate the keys that go into contracts.
func (c *Config) checkFHIR() error {
	sample := c.fhirContract(
		[]verifier.Effect{{Kind: verifier.RecordRemoved, Table: "Patient", Match: verifier.Match{"id": {Param: "id"}}}},
	)
	_, err := verifier.Parse("", sample.Marshal())
	if fault, ok := errors.AsType[*strictyaml.Error](err); ok {
		return errors.New(fault.Message)
	}
	return err
}

func (c *Config) fhirContract(effects []verifier.Effect) *verifier.Contract {
	return &verifier.Contract{
		Version:       verifier.ContractVersion,
		Effects:       effects,
		TimeoutS:      c.FHIR.TimeoutS,
		RecheckAfterS: c.RecheckS,
		Frame: verifier.Frame{
			Database: &verifier.Guard{AllowTables: slices.Clip(c.FHIR.AllowTables)},
			Versions: &verifier.Versions{Counter: "meta.versionId"},
		},
	}
}

func (c *Config) loadRoutes(path string, doc *strictyaml.Document) error {
	c.frame = &verifier.Contract{
		Version: verifier.ContractVersion,
		Frame:   verifier.Frame{Database: &verifier.Guard{AllowTables: c.FHIR.AllowTables}},
	}
	all := c.frame.Frame.Database
	var first *verifier.Contract
	if len(all.AllowTables) > 0 {
		first = c.fhirContract(nil)
	}
	for i := range c.Routes {
		r := &c.Routes[i]
		at := fmt.Sprintf("routes[%d]", i)
		if err := r.load(path, doc, at); err != nil {
			return err
		}
		if r.contract == nil {
			continue
		}
		// One snapshot serves every write, and is taken before the request's body says which contract applies.
		first = cmp.Or(first, r.contract)
		if !sameScope(first.Scope(), r.contract.Scope()) {
			return doc.Errorf(
				at+".contract",
				"every contract must name the same schemas and skip the same tables; put the skips in a profile that they share",
			)
		}
		guard := r.contract.Frame.Database
		all.Schemas, all.AllowTables = guard.Schemas, slices.Concat(
			all.AllowTables,
			guard.AllowTables,
			cmp.Or(guard.Shared, &verifier.Profile{}).AllowTables,
		)
		r.contract.RecheckAfterS = cmp.Or(r.contract.RecheckAfterS, c.RecheckS)
		c.quiet = max(c.quiet, r.contract.Quiet())
	}
	c.quiet = cmp.Or(c.quiet, verifier.DefaultQuiet)
	return nil
}

func sameScope(a, b source.Scope) bool {
	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	return slices.Equal(set(a.Skip), set(b.Skip)) && slices.Equal(set(a.Schemas), set(b.Schemas))
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(
		strings.ToLower(u.Hostname()),
		cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]),
	)
}

// addressed reports whether a request is for upstream. One that names another host, as a client with
// HTTP_PROXY set may send, must not hand its credentials to upstream.
func (c *Config) addressed(r *http.Request) bool {
	if r.Method == http.MethodConnect {
		return false
	}
	if r.URL.IsAbs() {
		return hostPort(r.URL) == hostPort(c.upstream)
	}
	// With the Host header replaced, upstream cannot turn away a web page whose name resolves to loopback.
	host := (&url.URL{Host: r.Host}).Hostname()
	address, err := netip.ParseAddr(host)
	return !c.RewriteHost || strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// isWrite tells from a request's head whether it needs a baseline.
func (c *Config) isWrite(r *http.Request) bool {
	for i := range c.Routes {
		if _, ok := c.Routes[i].match(r); ok {
			return !c.Routes[i].Ignore
		}
	}
	safe := []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace}
	return !slices.Contains(safe, r.Method) &&
		(r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/_search"))
}
