// Package backends is the boundary between Reprise and a screen.
//
// A [Backend] observes and sends input, and nothing more. It returns plain data: a [Snapshot] of
// [Node] values, a [Frame] of pixels, an [Event] for each thing a person does. Matching, waiting and
// deciding are shared code above it, so they behave alike on every platform.
//
// To read a screen, pick a window from [Backend.Windows], pin its application with [Backend.Attach],
// then call [Backend.Snapshot]. To act, pass an [Input] to [Backend.Send], and ask [MaybeSent] about
// any error before trying again. To write a backend, make it pass the suite in backendtest.
package backends
