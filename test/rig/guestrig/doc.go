// Package guestrig stands in for what an evaluation reaches outside: Windows Agent Arena's server, on a
// test desktop, and the Messages API, on a loopback port.
package guestrig
