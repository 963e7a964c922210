// Package devtools starts or reaches a browser, and speaks its DevTools protocol over chromedp's transports.
//
// It has its own dispatcher because chromedp's waits for each reply before the caller can send the next
// command in order, and typing or reading a page that way costs a round trip for every part.
package devtools
