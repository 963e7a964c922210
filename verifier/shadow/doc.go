// Package shadow watches somebody else's agent. It is an HTTP proxy on loopback that passes each
// connection's bytes on as they are, and checks each write in the system of record.
//
// Load reads the configuration, Open prepares a Proxy, and Proxy.Serve runs it. A write waits only for
// a snapshot. Writes that overlap share a window between two snapshots, and the verifier judges each
// window in the background. Its verdicts go into the proxy's own ledger. The journal lists each write
// before it is sent and copies its verdict from the ledger, and the reports are made from the journal.
package shadow
