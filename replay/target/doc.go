// Package target converts between elements on a screen and their descriptions in a bundle.
//
// [Describe] turns an element into a [bundles.Target], and [Resolve] does the reverse: it gives
// exactly one element or says why not. [Band] picks the text that says which record is on screen, and
// [Pin] picks the application's window. All are pure functions of data, so a stored [Screen]
// reproduces any decision.
//
// A screen that is inferred from pixels matches with allowance for OCR's faults. [Correct] respells its
// readings of known values first, and a [Spotter] adds the places that show a bundle's picture.
package target
