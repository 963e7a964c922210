// Package lexicon holds the words that mean something to Reprise, such as what a button that saves is
// called. They are data: one file for each language in languages/, named by its BCP 47 tag.
//
// A line of a file is a [Meaning], a colon and entries that "|" separates, best first. A meaning may
// take several lines, and a language may leave any meaning out. Entries are in lower case, apart from
// date formats and names of columns.
//
// Nothing says which language a screen is in, so every look-up covers them all.
package lexicon
