// Package fleet holds the end-to-end tests of the queue: real workers on displays of their own.
package fleet
