//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/x11"
)

// busAddress finds the accessibility bus where applications look for it, in the same order.
func busAddress(ctx context.Context, env environment, screen *x11.Screen) (string, error) {
	for _, address := range []string{env.get("AT_SPI_BUS_ADDRESS"), screen.AccessibilityBus()} {
		if address != "" {
			return address, nil
		}
	}
	var address string
	session, err := joinSession(ctx, env)
	if err == nil {
		defer session.close()
		address, err = await[string](ctx, session.call(launcher, getAddress))
	}
	if err != nil {
		return "", fmt.Errorf("%w: the desktop has no accessibility bus: %w", backends.ErrNoTree, err)
	}
	return address, nil
}

func joinSession(ctx context.Context, env environment) (*line, error) {
	address := env.get("DBUS_SESSION_BUS_ADDRESS")
	if dir := env.get("XDG_RUNTIME_DIR"); address == "" && dir != "" {
		address = "unix:path=" + dbus.EscapeBusAddressValue(dir+"/bus")
	}
	if address == "" {
		return nil, errors.New("DBUS_SESSION_BUS_ADDRESS is not set")
	}
	return join(ctx, address, nil)
}

func socketPath(address string) (string, error) {
	for alternative := range strings.SplitSeq(address, ";") {
		settings, local := strings.CutPrefix(alternative, "unix:")
		for setting := range strings.SplitSeq(settings, ",") {
			key, value, _ := strings.Cut(setting, "=")
			if prefix, ok := map[string]string{"path": "", "abstract": "@"}[key]; ok && local {
				path, err := dbus.UnescapeBusAddressValue(value)
				return prefix + path, err
			}
		}
	}
	return "", fmt.Errorf("%q is not the address of a local socket", address)
}
