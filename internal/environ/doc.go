// Package environ reads the secrets that Reprise is given, from the environment or the system's keychain, and
// keeps them from every program that it starts.
package environ
