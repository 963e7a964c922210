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

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/internal/strictyaml"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/web"
	"github.com/reprise/reprise/verifier/source"
)

const (
	configVersion = 1
	maxHoldMS     = 60_000
	maxRecheckS   = 7 * 24 * 3600
	// maxLabel keeps a long path from swelling the reports.
	maxLabel = 200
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
	frame *contract.Contract
	quiet time.Duration
}

// FHIR completes the contracts that are built from FHIR requests.
type FHIR struct {
	AllowTables []contract.Allowance `yaml:"allow_tables"`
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
		return nil, doc.Errorf("upstream",
			"upstream takes no account, query or fragment; the agent's own requests carry its credentials")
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
	removal := contract.Effect{
		Kind:  contract.RecordRemoved,
		Table: "Patient",
		Match: contract.Match{"id": {Param: "id"}},
	}
	sample := c.fhirContract([]contract.Effect{removal})
	_, err := contract.Parse("", sample.Marshal())
	if fault, ok := errors.AsType[*strictyaml.Error](err); ok {
		return errors.New(fault.Message)
	}
	return err
}

func (c *Config) fhirContract(effects []contract.Effect) *contract.Contract {
	return &contract.Contract{
		Version:       contract.Version,
		Effects:       effects,
		TimeoutS:      c.FHIR.TimeoutS,
		RecheckAfterS: c.RecheckS,
		Frame: contract.Frame{
			Database: &contract.Guard{AllowTables: slices.Clip(c.FHIR.AllowTables)},
			Versions: &contract.Versions{Counter: "meta.versionId"},
		},
	}
}

func (c *Config) loadRoutes(path string, doc *strictyaml.Document) error {
	c.frame = &contract.Contract{
		Version: contract.Version,
		Frame:   contract.Frame{Database: &contract.Guard{AllowTables: c.FHIR.AllowTables}},
	}
	all := c.frame.Frame.Database
	var first *contract.Contract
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
		shared := cmp.Or(guard.Shared, &contract.Profile{})
		all.Schemas = guard.Schemas
		all.AllowTables = slices.Concat(all.AllowTables, guard.AllowTables, shared.AllowTables)
		r.contract.RecheckAfterS = cmp.Or(r.contract.RecheckAfterS, c.RecheckS)
		c.quiet = max(c.quiet, r.contract.Quiet())
	}
	c.quiet = cmp.Or(c.quiet, contract.DefaultQuiet)
	return nil
}

func sameScope(a, b source.Scope) bool {
	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	return slices.Equal(set(a.Skip), set(b.Skip)) && slices.Equal(set(a.Schemas), set(b.Schemas))
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), web.DefaultPort(u.Scheme)))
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
	isLoopback := strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
	return !c.RewriteHost || isLoopback
}

// firstRoute is the first whose method and path a request has, or nil.
func (c *Config) firstRoute(r *http.Request) *Route {
	for i := range c.Routes {
		if _, ok := c.Routes[i].match(r); ok {
			return &c.Routes[i]
		}
	}
	return nil
}

// isWrite tells from a request's head whether it needs a baseline.
func (c *Config) isWrite(r *http.Request) bool {
	if route := c.firstRoute(r); route != nil {
		return !route.Ignore
	}
	safe := []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace}
	isSearch := r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/_search")
	return !slices.Contains(safe, r.Method) && !isSearch
}

// plainSegment is a part of a path that is surely no token: words, or a short id.
var plainSegment = pattern.Lazy(`^(\$?[a-z_-]{1,24}|([A-Z][a-z]+){1,6}|[\w.-]{1,10})$`)

// label names a request with nothing of it that may be a credential.
func (c *Config) label(request *http.Request) string {
	if route := c.firstRoute(request); route != nil {
		return route.Request
	}
	parts := segments(request.URL.EscapedPath())
	for i, part := range parts {
		if !plainSegment().MatchString(part) {
			parts[i] = "*"
		}
	}
	label := request.Method + " /" + strings.Join(parts, "/")
	return label[:min(len(label), maxLabel)]
}
