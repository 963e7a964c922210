// Package outline turns a platform's elements, held as a tree, into the nodes of a snapshot.
package outline
