// Package uia reads an application through UI Automation.
//
// A [Client] fetches trees of [Element] values with cache requests. Everything after that is plain
// code that runs on any system: [Flatten] turns those trees into the backend's nodes.
package uia
