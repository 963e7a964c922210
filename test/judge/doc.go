// Package judge tells tests what really happened at the practice app, from its database alone. It
// shares no code with the verifier, or with the code that does the writing.
package judge
