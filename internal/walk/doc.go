// Package walk visits every value of one type inside another.
package walk
