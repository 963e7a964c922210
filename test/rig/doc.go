// Package rig gives tests real things to work on: a private desktop with xdotool as the person at it,
// and the reprise binary. Its subpackages add databases and applications.
//
// Whatever a helper starts is stopped when the test ends. The stage command brings a rig up outside
// a test, for exploring.
package rig
