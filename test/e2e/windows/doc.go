// Package windows holds the end-to-end tests of the Windows binary, which run under Wine.
package windows
