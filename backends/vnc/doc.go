// Package vnc drives a desktop through a VNC server, with its own client for the protocol of RFC 6143.
//
// The [Backend] sees the whole desktop as one window with no elements; package pixel reads them from
// its pictures. It signs in with the password in REPRISE_VNC_PASSWORD, and reconnects when the
// connection drops. A person demonstrates through their own viewer, which [Backend.Record] relays.
package vnc
