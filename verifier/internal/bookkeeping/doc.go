// Package bookkeeping knows the changes that an application makes for its own sake, by how they behave and never
// by a table's name. Learning and judging both ask it.
package bookkeeping
