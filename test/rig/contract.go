package rig

import (
	"testing"

	"github.com/reprise/reprise/backends/backendtest"
)

// Contract runs checks of the backends' contract suite in order, up to the first that fails.
func Contract(t *testing.T, subject *backendtest.Subject, checks []backendtest.Check) {
	for _, check := range checks {
		if !t.Run(check.Name, func(t *testing.T) { Check(t, check.Run(subject, Context(t))) }) {
			return
		}
	}
}
