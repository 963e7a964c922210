// Package work tests flows with several cases and several applications, in a real browser and on a real desktop.
package work
