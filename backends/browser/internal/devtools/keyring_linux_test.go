package devtools

import (
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"

	"github.com/reprise/reprise/test/rig"
)

func TestOnlyAnOpenKeyringIsUsed(t *testing.T) {
	address := rig.NewDesktop(t).SessionBus
	if keyringIsOpen(address) {
		t.Error("a desktop with no keyring has an open one")
	}
	bus, err := dbus.Connect(address)
	rig.Check(t, err)
	defer bus.Close()
	_, err = bus.RequestName("org.freedesktop.secrets", 0)
	rig.Check(t, err)
	for _, locked := range []bool{true, false} {
		properties := prop.Map{"org.freedesktop.Secret.Collection": {"Locked": {Value: locked}}}
		_, err = prop.Export(bus, "/org/freedesktop/secrets/aliases/default", properties)
		rig.Check(t, err)
		if keyringIsOpen(address) == locked {
			t.Errorf("with locked=%v, open is the same", locked)
		}
	}
}
