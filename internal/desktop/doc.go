// Package desktop starts a private Linux desktop for a machine that has no display: an X server, a
// session bus, an accessibility bus and a window manager.
//
// [Start] returns once all of them answer. [Desktop.Command] prepares a program for that desktop and
// [Desktop.Launch] runs it until [Desktop.Close]. [Spawn] supervises any other child in the same way.
package desktop
