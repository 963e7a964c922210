package main

import "runtime/debug"

// abortOnCrash keeps a panic from exiting with Go's 2, which here promises that no input was sent.
func abortOnCrash() { debug.SetTraceback("crash") }
