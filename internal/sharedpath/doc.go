// Package sharedpath names the bundles that live in a shared store, so that one address serves on every
// machine. Anything else is a path on this machine.
package sharedpath
