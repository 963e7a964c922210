// Package atspi calls applications over the accessibility bus.
//
// It writes and reads the few kinds of D-Bus message that AT-SPI uses, since godbus spends more on a
// small call than the application does on answering it.
package atspi
