// Package vision finds pictures and reads text in screenshots.
//
// [Search] looks for a [Pattern] from coarse to fine, over one correlation kernel: Go by default, and
// OpenCV under the build tag gocv. [Reader] reads a line of text with Tesseract, which it loads at run
// time. [Alike] and [Resembles] say what such a reading can and cannot tell apart.
package vision
