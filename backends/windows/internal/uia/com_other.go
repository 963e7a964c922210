//go:build !windows

package uia

// object stands for a COM object where there is no COM, so that the plain code builds.
type object struct{}
