// Package invented makes up business applications from a seed, to measure learning on schemas that it was not built
// for. Each has its own naming style, keys, ways of storing values, derived columns, side tables and history. The
// package knows nothing of how learning works: it only saves records, as an application would.
package invented
