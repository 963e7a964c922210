// Package gtk draws a [ui.App] in a native GTK 3 window. It loads GTK at run time, so it needs no cgo,
// and works on Linux only.
package gtk
