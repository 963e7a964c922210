// Package screens opens the backend that a flow names, and brings its application before it.
package screens
