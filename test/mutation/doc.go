// Package mutation measures how strict a contract is. It takes a real, correct save, spoils it in one small way at
// a time, and has the product's judge say whether it would have passed. Nothing is written: each spoilt save is a
// view laid over the snapshot that followed the real one.
package mutation
