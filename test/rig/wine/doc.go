// Package wine runs Windows programs for tests, under Wine on a private desktop.
//
// Wine has no UI Automation. The folder standin holds a COM server that answers in its place.
package wine
