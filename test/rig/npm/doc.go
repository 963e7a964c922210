// Package npm installs the Node.js programs that tests use.
package npm
