// Package web is the practice app's web face. It serves one person's session on this machine.
//
// The screen is one HTML form. Every press and edit is an ordinary POST of that form's fields, such
// as POST /do/save, and the answer is the screen as it then is.
package web
