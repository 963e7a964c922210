// Package leaks fails a package's tests when they leave a goroutine behind.
package leaks
