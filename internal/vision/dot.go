//go:build !gocv

package vision

import (
	"encoding/binary"
	"math/bits"
)

// dot sums the products of two blocks of pixels. One multiplication does two pixels: with a pair in
// the halves of one word and the other pair swapped, the upper half of the result holds their sum.
func dot(a []byte, strideA int, b []byte, strideB, w, h int) int {
	const pair = 0x000000ff000000ff
	total := 0
	for y := range h {
		p, q := a[y*strideA:][:w], b[y*strideB:][:w]
		var sum uint64
		for len(p) >= 8 && len(q) >= 8 {
			u, v := binary.LittleEndian.Uint64(p), bits.RotateLeft64(binary.LittleEndian.Uint64(q), 32)
			sum += (u&pair)*(v&pair) + (u>>8&pair)*(v>>8&pair) + (u>>16&pair)*(v>>16&pair) + (u>>24&pair)*(v>>24&pair)
			p, q = p[8:], q[8:]
		}
		total += int(sum >> 32)
		for x, v := range q {
			total += int(p[x]) * int(v)
		}
	}
	return total
}
