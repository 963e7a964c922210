// Package clinicrig runs the practice app for tests.
package clinicrig
