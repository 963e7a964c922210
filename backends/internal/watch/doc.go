// Package watch gives a backend its change serial on a platform whose events miss changes. It reads
// again and compares, and an event only tells it to do so sooner.
package watch
