// Package connect opens the reader for an address, as --db takes it.
package connect
