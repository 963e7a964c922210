// Package keysym converts the key symbols that X11 and VNC share.
package keysym
