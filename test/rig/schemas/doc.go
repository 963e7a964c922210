// Package schemas derives a file format's JSON Schema from the types that the file is read into, and
// tests that the published one is current.
package schemas
