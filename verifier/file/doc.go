// Package file reads a folder for the verifier.
//
// The table "files" has a row for each file below the folder. The path of a CSV,
// TSV, JSON or JSON Lines file, or a pattern for several, is a table of their records.
package file
