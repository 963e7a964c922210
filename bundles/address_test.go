package bundles_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/bundles"
)

func TestAValueStaysOnePartOfAnAddress(t *testing.T) {
	const address bundles.Address = "/orders/{code}/edit?for={code}"
	for value, want := range map[string]string{
		"A-7":        "/orders/A-7/edit?for=A-7",
		"../x?a=1 #": "/orders/..%2Fx%3Fa%3D1%20%23/edit?for=..%2Fx%3Fa%3D1%20%23",
		"..":         "",
		"":           "",
	} {
		got, err := address.With(bundles.NewValues(nil, map[string]string{"code": value}))
		if (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q gave %s and %v, want %s", value, got, err, want)
		}
	}
}

func TestAnAddressThatCouldLeaveItsSiteOrLeakIsRefused(t *testing.T) {
	const head = "version: 1\nwindow: App\nparams: {code: {type: text}, pin: {type: secret}}\nsteps:\n  - open: "
	for address, want := range map[string]string{
		"https://{code}/orders":          "no parameter in its host",
		"//other.example/orders":         "starts with /",
		"javascript:alert(1)":            "starts with /",
		"https://ann:hunter2@a.example/": "holds a password",
		"/orders?key={pin}":              "cannot hold a secret",
		"/orders/{cod}":                  `nearest valid one is "code"`,
	} {
		_, err := bundles.Parse("", bundles.Files{bundles.FlowFile: []byte(head + `"` + address + `"`)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", address, err, want)
		}
	}
}
