// Command stage brings up one of the test rigs for exploring by hand. It prints the variables to
// export, then "# ready", and stops everything on Ctrl-C or SIGTERM.
//
//	go run ./test/rig/cmd/stage tryton
//	DISPLAY=:1 go run ./test/rig/cmd/stage screenshot > screen.png
package main
