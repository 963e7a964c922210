// Package e2e holds the tests that use the built binary on real desktops, applications and databases.
package e2e
