// Command bare is the least that a Go program can be, and the baseline for starting one.
package main

func main() {}
