// Package fhir reads a FHIR R4 server for the verifier.
//
// A table is a resource type. A snapshot copies nothing old: it holds a moment,
// shortly before it was taken, and the resources written since that moment. Any
// other resource stood as its last version before the moment, which the server's
// history still has. So the work follows the number of writes, not the size of
// the store.
//
// A server with a system history lists its writes and deletions. On any other,
// each type is searched by _lastUpdated and counted, and a deletion shows in the count.
package fhir
