// Package driving lets a backend's tests use it as a run does, in the words of a flow.
package driving
