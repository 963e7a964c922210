// Package paint draws made-up screens for tests of what reads pixels.
package paint
