// Package input translates between the backend's input and events and those of Windows. It makes no
// system call, so its tests run everywhere.
package input
