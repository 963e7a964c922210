package sqlite

import "golang.org/x/sys/unix"

// Unlike F_GETLK, this also sees a writer in our own process.
const getLock = unix.F_OFD_GETLK
