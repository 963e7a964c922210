// Package clinic is Riverside Clinic, a small application to practise on.
//
// An [App] holds all the behaviour and describes its screens as data (package ui), which a face draws
// (package gtk). A [Fault] makes its save go wrong. A [Change] alters its screens as a new release
// might; package changes has the named and the generated ones. Package judge reads what really
// happened from the database (package records).
package clinic
