// Package target converts between elements on a screen and their descriptions in a bundle.
//
// [Describe] turns an element into a [bundles.Target], and [Resolve] does the reverse: it gives
// exactly one element or says why not. [Band] picks the text that says which record is on screen, and
// [Pin] picks the application's window. All are pure functions of data, so a stored [Screen]
// reproduces any decision.
package target
