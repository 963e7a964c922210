// Package pixel reads a screen that has no element tree, such as a remote desktop or its client's window.
//
// [New] wraps any backend for its pictures and input, and infers ordinary nodes from the pictures:
// dialogs, buttons, fields, lists, labels and icons. Recording, replay and repair then work as they
// do on a tree. Snapshots are marked Inferred, since their text is OCR's and may be misread.
package pixel
