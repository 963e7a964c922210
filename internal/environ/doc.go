// Package environ keeps Reprise's own settings, among them passwords and database credentials, from the
// applications that it starts.
package environ
