// Package words holds the small pieces of wording that messages share.
package words
