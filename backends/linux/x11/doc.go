// Package x11 drives an X display: its windows, pictures, input and recording.
//
// A [Screen] is a whole backend of kind Pixels and needs no accessibility bus. A backend that adds an
// element tree embeds one, reports the tree's changes with [Screen.Bump], and calls [Screen.Settle]
// before it reads.
package x11
