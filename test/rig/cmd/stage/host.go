package main

import (
	"context"
	"log"
	"os"
	"slices"
	"testing"
)

// host stands in for a test, so that the rigs run outside one. It has only the methods that they use.
type host struct {
	testing.TB
	ctx      context.Context
	cleanups []func()
	failed   bool
}

func (h *host) Cleanup(f func())                { h.cleanups = append(h.cleanups, f) }
func (h *host) Context() context.Context        { return h.ctx }
func (h *host) Failed() bool                    { return h.failed }
func (h *host) Fatal(args ...any)               { h.Fatalf("%v", args) }
func (h *host) Helper()                         {}
func (h *host) Logf(format string, args ...any) { log.Printf(format, args...) }
func (h *host) Name() string                    { return "stage" }

func (h *host) Fatalf(format string, args ...any) {
	h.failed = true
	h.Logf(format, args...)
	h.cleanUp()
	os.Exit(1)
}

func (h *host) TempDir() string {
	dir, err := os.MkdirTemp("", "reprise-stage-")
	if err != nil {
		h.Fatal(err)
	}
	h.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (h *host) cleanUp() {
	cleanups := h.cleanups
	h.cleanups = nil
	for _, f := range slices.Backward(cleanups) {
		f()
	}
}
