// Package waa drives a Windows guest over HTTP.
//
// [Dial] finds one of two servers there. Windows Agent Arena's takes its input as Python, and is read
// by its element tree where that comes quickly, or else as pixels. Reprise's own, which is a [Server],
// needs a token and relays every call to the guest's native backend. [Guest.Open] gives the backend for
// either, and the other methods of [Guest] serve a caller that works on the whole screen.
package waa
