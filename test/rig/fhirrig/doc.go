// Package fhirrig gives tests a FHIR R4 server on loopback: Medplum's router and
// in-memory repository, installed from npm on first use. One server process
// serves a whole test binary and ends with it.
package fhirrig
