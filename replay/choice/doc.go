// Package choice reads the controls that offer values, by what they do and whatever their roles.
//
// A control is worked, something opens beside it, and afterwards the control shows a value. [Opened] finds what
// opened by comparing two screens. That [Panel] is a list of entries or a [Calendar]. [Shown] is the control's
// value, and [Group] the radio buttons that make one control together.
//
// All of it is pure, and the recorder and the driver both use it, so what one recognises the other can work.
package choice
