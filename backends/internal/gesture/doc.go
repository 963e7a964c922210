// Package gesture holds what every backend needs to know of an input before it sends it.
package gesture
