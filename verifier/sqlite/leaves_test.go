package sqlite

import "testing"

func FuzzAnyPageHasARange(f *testing.F) {
	f.Add([]byte("\x0d\x00\x00\x00\x02\x00\x00\x00\x00\x0c\x00\x0e\x01\x05\x01\x81\x00"))
	f.Add([]byte("\x0d\x00\x00\xff\xff\x00\x00\x00\xff\xff"))
	f.Fuzz(func(t *testing.T, start []byte) {
		page := make([]byte, 512)
		copy(page, start)
		if first, last := rowidRange(page); page[3] == 0 && page[4] == 1 && first != last {
			t.Fatalf("one cell spans %d to %d", first, last)
		}
	})
}
