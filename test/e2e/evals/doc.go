// Package evals tests `reprise eval` and the waa backend from the command line, against stand-ins.
package evals
