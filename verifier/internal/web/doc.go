// Package web fetches JSON from one origin, signed in, for the REST and FHIR readers.
package web
