// Package lists tests lists, loops and recovery with the reprise binary, on real applications.
package lists
