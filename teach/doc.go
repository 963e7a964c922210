// Package teach turns a person's demonstration into a bundle.
//
// [Record] listens to an attached backend, and to the database when there is one, and gives a
// [Recording]: what was done, on which screens, and what it wrote. Keystrokes are reduced to each
// field's final text before anything is stored, and passwords are left out. [Compile] makes the
// bundle from a recording alone.
package teach
