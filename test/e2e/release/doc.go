// Package release tests that what users stored with an earlier release opens whole.
//
// Each archive in testdata was written by the binary of the commit that it is named after:
//
//	recordings/  demonstrations on a tree, in a browser, on pixels, with line items, and on Tryton
//	compiled/    the bundle that the release compiled from each
//	work/        the bundle "visit", a list of two finished rows, and the practice app's database
//	state/       the state folder after that list, a double save that is held, and a stop with a proposal
package release
