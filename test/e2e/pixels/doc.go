// Package pixels tests the reprise binary from end to end on screens with no element tree.
package pixels
