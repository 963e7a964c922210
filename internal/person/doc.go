// Package person names whoever runs this process.
package person
