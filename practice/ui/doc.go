// Package ui describes screens as plain data that any toolkit can draw.
//
// A face, such as the GTK one, draws an [App]'s [View], reports each press and edit back to it, and
// draws the view again. It holds no behaviour of its own.
package ui
