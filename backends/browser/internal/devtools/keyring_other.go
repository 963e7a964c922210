//go:build !linux

package devtools

func keyringFlags() []string { return nil }
