// Package pattern compiles a package's regular expressions at their first use, so that no command pays
// at its start for those of the others.
package pattern
