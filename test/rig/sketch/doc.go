// Package sketch builds screens for tests from an indented outline, one element a line:
//
//	window "Clinic"
//	  button "Save" disabled
//	  textbox label="Note" value="Cough" at=10,40,200,30
//	  table rows=500 | MRN | Name
//	    row selected | MR-1 | Ann
//
// Elements with no place of their own are laid out one below the other.
package sketch
