// Package layout finds the structure of a screenshot: its windows, boxes, lists, lines of text and icons.
//
// [Read] works from edges alone, so a theme's colours do not matter, and it measures everything in
// the height of the screen's capital letters, so a display's scale does not either. It reads no text.
package layout
