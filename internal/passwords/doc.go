// Package passwords keeps the passwords in addresses out of messages.
package passwords
