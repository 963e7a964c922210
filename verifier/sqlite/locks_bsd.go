//go:build unix && !linux

package sqlite

import "golang.org/x/sys/unix"

const getLock = unix.F_GETLK
