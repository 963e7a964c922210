// Package forms is a property test on generated forms.
//
// A seed gives a form of one toolkit's real widgets, the way in which a scripted person fills it in, and other
// values. The built binary records the person and replays the values, and the form itself says what it submitted.
// docs/testing.md has the method and the figures.
package forms
