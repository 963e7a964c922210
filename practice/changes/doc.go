// Package changes holds the practice app's changed screens: the [Named] ones, and any number of
// generated ones from [Random]. [Parse] reads either as --change takes it.
//
// A change is described for the flow that selects a patient, presses "New visit", fills in all five
// fields (with a type other than the first) and presses "Save". Every decoy leaves a trace in the
// database when it is used, which package judge reports.
package changes
