package devtools

import (
	"context"
	"os"
	"time"

	"github.com/godbus/dbus/v5"
)

// keyringFlags keeps the browser from a keyring that is locked or not made yet. It would ask for that one's
// password, and load no page until a person had answered.
func keyringFlags() []string {
	if keyringIsOpen(os.Getenv("DBUS_SESSION_BUS_ADDRESS")) {
		return nil
	}
	return []string{"--password-store=basic"}
}

func keyringIsOpen(busAddress string) bool {
	if busAddress == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	bus, err := dbus.Connect(busAddress, dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	defer bus.Close()
	keyring := bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets/aliases/default")
	const get, collection = "org.freedesktop.DBus.Properties.Get", "org.freedesktop.Secret.Collection"
	var locked bool
	err = keyring.CallWithContext(ctx, get, dbus.FlagNoAutoStart, collection, "Locked").Store(&locked)
	return err == nil && !locked
}
