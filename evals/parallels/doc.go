// Package parallels runs an evaluation on a virtual machine in Parallels Desktop, through prlctl.
//
// It takes one snapshot, and goes back to it after each attempt. It never stops or deletes the
// machine, and deletes no snapshot but its own.
package parallels
