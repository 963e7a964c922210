// Package linux is the backend for Linux desktops. It reads an application's elements through AT-SPI,
// and leaves windows, pictures, input and recording to package x11.
//
// Open connects to the current desktop, and Doctor says what is missing when that does not work.
package linux
