// Package record turns what a person does in an application into a [Recording].
//
// [Record] listens to an attached backend, and to the database when there is one. It works in two stages.
// While the person works, it only collects: their events, and readings of the screen and of the focused
// field, go into a [Timeline]. Afterwards [Interpret], a pure function of that timeline, reduces the events
// to actions: each field's final text, the option chosen, the row reached. Passwords are left out.
//
// A timeline holds every keystroke, so it never leaves memory. A recording is stored with [Recording.Save]
// and read with [Load].
package record
