// Package browser drives a web application in Chrome, Chromium or Edge, version 135 or later.
//
// [Open] starts a browser on a profile of its own, or reaches one that runs on this machine, and shows a
// URL. The application is that tab and the tabs that it opens. The newest is the one window, at (0, 0)
// in CSS pixels, and a JavaScript dialog is a window above it.
//
// Nodes come from the browser's accessibility tree, in every frame. Input goes through the DevTools
// protocol: pages take it for a person's, and it needs neither the mouse nor the keyboard focus.
package browser
