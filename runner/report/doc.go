// Package report writes a run's report: one HTML file that needs nothing else to open.
package report
