// Package bundles reads and writes the folder that holds a recorded task: flow.yaml, with its steps
// and parameters, and one contract file for each save.
//
// [Load] reads and validates a folder, and [Parse] does the same for [Files] held in memory. A
// [Bundle]'s Digest changes with any edit. [Flow.Bind] checks one run's parameters and gives the
// [Values] that replay types. [Flow.Marshal] writes a flow in the style that people edit.
//
// A [Step] has one [Action]. [Actions] lists them, and [NewStep] makes a step of any.
package bundles
