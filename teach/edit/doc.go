// Package edit changes a bundle, or a contract on its own, as a person decides: it lists the open questions, takes
// their answers, and makes single changes. Nothing reaches the disk until all of them have succeeded.
package edit
