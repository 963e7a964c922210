// Package remote runs real VNC and RDP servers and clients for tests, all on loopback.
package remote
