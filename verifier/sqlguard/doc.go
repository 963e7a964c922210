// Package sqlguard admits a contract's query only when it is one plain SELECT.
//
// It works on tokens, split the way the query's own database splits them, so a
// keyword in a literal is harmless and a quoted function name is still that
// function. It is one of two defences: readers also run each query in a
// read-only transaction, with every parameter bound by the driver.
package sqlguard
