// Package win32 binds the parts of the Windows API that the backend uses.
//
// Constants and structures have the names that the vendor's headers give them, so that a test can
// have a C compiler check each value, size and offset against those headers.
package win32
