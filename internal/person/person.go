package person

import (
	"cmp"
	"os"
	"os/user"
)

// Name gives the user and the machine, for the record of a decision.
func Name() string {
	name := "unknown"
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	host, _ := os.Hostname()
	return name + "@" + cmp.Or(host, "unknown")
}
